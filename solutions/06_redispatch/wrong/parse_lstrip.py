"""Takes lstrip for removeprefix."""

BREAKS = {"parse_task_id": 1}
REPLACE = {'root_id.removeprefix("RETEST-")': 'root_id.lstrip("RETEST-")'}
