"""Misses a RESUME that came during the last sleep."""

BREAKS = {"wait_for_resume": 5}
REPLACE = {
    "min(POLL_SECONDS, left))": (
        "min(POLL_SECONDS, left))\n"
        "            if left <= POLL_SECONDS:\n"
        "                return reset_in is not None"
    )
}
