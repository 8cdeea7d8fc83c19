"""Gives up after 20 failures in the whole run."""

BREAKS = {"finishes": 3}
REPLACE = {
    "            log(problem)\n": (
        "            log(problem)\n            _FAILURES.append(problem)\n"
    ),
    "retries == limits.max_retries": "retries == limits.max_retries or len(_FAILURES) > 20",
    ("    messages = [user_message(task)]\n    for _"): (
        "    _FAILURES.clear()\n    messages = [user_message(task)]\n    for _"
    ),
}
_FAILURES = []
