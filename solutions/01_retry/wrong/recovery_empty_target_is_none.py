"""Turns an empty last_good_commit into None."""

BREAKS = {"decide_recovery": 1}
REPLACE = {"reason, last_good_commit)": "reason, last_good_commit or None)"}
