"""Counts the attempts of every subtask whose id starts the same way."""

BREAKS = {"execute_recovery": 3}
REPLACE = {
    'record["subtask"] == subtask_id': 'record["subtask"].startswith(subtask_id)',
}
