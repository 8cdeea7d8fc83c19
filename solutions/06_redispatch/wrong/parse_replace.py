"""Removes RETEST- from anywhere in the id."""

BREAKS = {"parse_task_id": 3}
REPLACE = {
    "    return ParsedId(root_id": (
        '    root_id = root_id.replace("RETEST-", "")\n    return ParsedId(root_id'
    )
}
