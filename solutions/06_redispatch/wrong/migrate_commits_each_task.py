"""Commits task by task, so a crash leaves the table half migrated."""

BREAKS = {"migrate_legacy": 5}
REPLACE = {
    "            folded += len(nested)\n": (
        "            folded += len(nested)\n"
        "            db.commit()\n"
        '            db.execute("BEGIN")\n'
    )
}
