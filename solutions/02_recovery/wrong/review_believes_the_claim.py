"""Takes the agent at its word."""

BREAKS = {"review_attempt": 1}
REPLACE = {'status == "completed"': '"completed" in attempt.claim'}
