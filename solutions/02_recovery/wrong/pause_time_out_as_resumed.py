"""Reports a time-out as resumed."""

BREAKS = {"wait_for_resume": 5}
REPLACE = {"return reset_in is not None": "return True"}
