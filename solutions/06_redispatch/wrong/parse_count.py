"""Counts RETEST- anywhere in the id."""

BREAKS = "parse_task_id"
REPLACE = {"ParsedId(root_id, retests,": 'ParsedId(root_id, task_id.count("RETEST-"),'}
