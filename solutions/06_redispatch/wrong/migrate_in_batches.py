"""Commits after every 500 rows."""

BREAKS = {"migrate_legacy": 5}
REPLACE = {
    "            folded += len(nested)\n": (
        "            folded += len(nested)\n"
        "            if folded == 500:\n"
        '                db.executescript("COMMIT; BEGIN")\n'
    ),
}
