"""Guards its writes, but leaves the transaction open if the first SELECT fails."""

BREAKS = {"dispatch_retest": 4}
REPLACE = {
    "    with db:  # commits at the end, or rolls back on an error": (
        '    db.execute("BEGIN IMMEDIATE")\n    task = find(db, task_id)\n    with db:'
    ),
    '        db.execute("BEGIN IMMEDIATE")\n        task = find(db, task_id)\n': "",
}
