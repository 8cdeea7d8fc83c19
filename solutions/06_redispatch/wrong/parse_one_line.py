"""Takes the id apart with a pattern whose `.` stops at a line break."""

import re

BREAKS = {"parse_task_id": 1}


def parse_task_id(task_id):
    prefixes, root, development = re.match("((?:RETEST-)*)((?:TEST-)?(.*))", task_id).groups()
    return ParsedId(root, len(prefixes) // 7, development)
