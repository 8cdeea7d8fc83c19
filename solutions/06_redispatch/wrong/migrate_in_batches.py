"""Commits after the first 500 rows, to keep its transactions short."""

BREAKS = {"migrate_legacy": 5}
REPLACE = {
    "            folded += len(nested)\n": (
        "            folded += len(nested)\n"
        "            if folded == 500:\n"
        "                db.commit()\n"
        '                db.execute("BEGIN")\n'
    )
}
