"""Takes the end of task-... for a key."""

BREAKS = {"sanitize_error_message": 1}
REPLACE = {"(?<![A-Za-z0-9])sk-": "sk-"}
