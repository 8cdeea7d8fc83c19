"""Marks the database as migrated, and never looks at it again."""

BREAKS = {"migrate_legacy": 1}
REPLACE = {
    "        families: dict": (
        '        if db.execute("PRAGMA user_version").fetchone()[0]:\n'
        "            return 0\n"
        '        db.execute("PRAGMA user_version = 1")\n'
        "        families: dict"
    ),
}
