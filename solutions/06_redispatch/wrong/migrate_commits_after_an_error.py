"""Commits in `finally`, whatever has happened."""

BREAKS = {"migrate_legacy": 5}
REPLACE = {
    '    with db:\n        db.execute("BEGIN IMMEDIATE")\n        families': (
        '    try:\n        db.execute("BEGIN IMMEDIATE")\n        families'
    ),
    "    return folded": "    finally:\n        db.commit()\n    return folded",
}
