"""Counts retests in the log, which knows nothing of migrated tasks."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {
    "elif task.retry_count <": (
        'elif sum(row[1::2] == (task_id, "retest") for row in db.execute("SELECT * FROM '
        'decisions")) <'
    )
}
