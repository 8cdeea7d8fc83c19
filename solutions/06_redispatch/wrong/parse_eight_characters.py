"""Cuts 8 characters off for a prefix of 7."""

BREAKS = {"parse_task_id": 1}
REPLACE = {'root_id.removeprefix("RETEST-")': "root_id[8:]"}
