"""Resumes from the checkpoint of a task whose id differs in case."""

BREAKS = {"run_task": 3}
REPLACE = {
    "checkpoint.task_id != task_id": ("checkpoint.task_id.lower() != task_id.lower()"),
}
