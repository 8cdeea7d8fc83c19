"""Retries a prompt that is too long, and a 404."""

BREAKS = {"never_retries_hopeless": 1}
REPLACE = {"status in range(400, 500)": "status == 401"}
