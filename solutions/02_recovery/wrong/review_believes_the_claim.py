"""Takes the agent at its word."""

BREAKS = "review_attempt"
REPLACE = {'status == "completed"': '"completed" in attempt.claim'}
