"""Looks up the root id in place of the id."""

BREAKS = "find_task"
REPLACE = {"(query, (task_id,))": '(query, (task_id.removeprefix("RETEST-"),))'}
