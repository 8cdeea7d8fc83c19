"""Guards its loop with a limit."""

BREAKS = {"parse_task_id": 1}
REPLACE = {
    'while root_id.startswith("RETEST-"):': 'while root_id.startswith("RETEST-") and retests < 100:'
}
