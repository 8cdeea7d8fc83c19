"""Gives up on a reset that is exactly 7,200 s away."""

BREAKS = {"wait_for_resume": 1}
REPLACE = {
    "reset_in > MAX": "reset_in >= MAX",
}
