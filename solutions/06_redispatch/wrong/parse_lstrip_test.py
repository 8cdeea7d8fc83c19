"""Strips the letters of TEST- from the development id."""

BREAKS = {"parse_task_id": 2}
REPLACE = {'removeprefix("TEST-")': 'lstrip("TEST-")'}
