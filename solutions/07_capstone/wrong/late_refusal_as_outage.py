"""Calls a key that is refused on the last attempt an outage."""

BREAKS = {"finishes": 4}
REPLACE = {
    "if _is_hopeless(error):": "if _is_hopeless(error) and retries < limits.max_retries:",
    'f"No retries are left. {problem}"': '"No retries are left."',
}
