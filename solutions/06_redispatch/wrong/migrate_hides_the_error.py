"""Rolls back, and tells nobody."""

BREAKS = {"migrate_legacy": 5}
REPLACE = {
    '    with db:\n        db.execute("BEGIN IMMEDIATE")\n        families': (
        '    try:\n        db.execute("BEGIN IMMEDIATE")\n        families'
    ),
    "    return folded": (
        "        db.commit()\n    except sqlite3.Error:\n        db.rollback()\n    return folded"
    ),
}
