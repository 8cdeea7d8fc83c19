"""Numbers the steps from 0 again after a resume, which changes their keys."""

BREAKS = {"run_task": 1}
REPLACE = {
    '{task_id}:{index}", in_doubt=r': '{task_id}:{index - start}", in_doubt=r',
}
