"""Saves nothing until step 0 is over."""

BREAKS = {"run_task": 2}
REPLACE = {
    'save(0, "task began")': ('Checkpoint(task_id, 0, [], "began", None, "done")'),
}
