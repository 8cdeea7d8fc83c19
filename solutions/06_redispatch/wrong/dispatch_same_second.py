"""Takes a notice for a duplicate if the task was changed in the same second."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {
    "(task_id, notice_id)).fetchall():": (
        "(task_id, notice_id)).fetchall() or task.updated_at == now:"
    ),
}
