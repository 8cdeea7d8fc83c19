"""Has a find_task that commits, and so lets go of the dispatcher's lock."""

BREAKS = {"dispatch_retest": 5}
REPLACE = {
    "    row = db.execute(query, (task_id,)).fetchone()": (
        "    with db:\n        row = db.execute(query, (task_id,)).fetchone()"
    ),
}
