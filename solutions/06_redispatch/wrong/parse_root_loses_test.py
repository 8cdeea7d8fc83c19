"""Drops TEST- from the root id too."""

BREAKS = {"parse_task_id": 1}
REPLACE = {"ParsedId(root_id, retests,": 'ParsedId(root_id.removeprefix("TEST-"), retests,'}
