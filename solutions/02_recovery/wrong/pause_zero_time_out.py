"""Takes a time-out of 0 for none, and waits a day."""

BREAKS = {"wait_for_resume": [5, 6]}
REPLACE = {
    "(timeout if reset_in": "((timeout or 86_400) if reset_in",
}
