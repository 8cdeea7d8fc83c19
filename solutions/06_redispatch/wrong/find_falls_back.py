"""Tries the id without its spaces when there is no exact match."""

BREAKS = {"find_task": 1}
REPLACE = {
    "(task_id,)).fetchone()": (
        "(task_id,)).fetchone() or db.execute(query, (task_id.strip(),)).fetchone()"
    ),
}
