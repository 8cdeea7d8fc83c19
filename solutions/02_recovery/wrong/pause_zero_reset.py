"""Takes a reset in 0 s for no reset time."""

BREAKS = {"wait_for_resume": 4}
REPLACE = {"if kind is PauseKind.AUTH:": "if kind is PauseKind.AUTH or not reset_in:"}
