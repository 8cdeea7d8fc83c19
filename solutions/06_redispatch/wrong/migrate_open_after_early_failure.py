"""Guards its writes, but leaves the transaction open if the SELECT fails."""

BREAKS = {"migrate_legacy": 5}
REPLACE = {
    '    with db:\n        db.execute("BEGIN IMMEDIATE")\n        families': (
        '    db.execute("BEGIN IMMEDIATE")\n'
        '    db.execute("SELECT count(*) FROM tasks")\n'
        "    with db:\n"
        "        families"
    ),
}
