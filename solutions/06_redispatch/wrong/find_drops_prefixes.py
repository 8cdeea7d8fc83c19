"""Looks up the root id in place of the id."""

BREAKS = {"find_task": 1}
REPLACE = {"(query, (task_id,))": '(query, (task_id.removeprefix("RETEST-"),))'}
