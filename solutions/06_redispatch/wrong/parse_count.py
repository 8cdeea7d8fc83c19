"""Counts RETEST- anywhere in the id."""

BREAKS = {"parse_task_id": [1, 3]}
REPLACE = {"ParsedId(root_id, retests,": 'ParsedId(root_id, task_id.count("RETEST-"),'}
