"""Starts a key at a word boundary, and there is none between Chinese and a letter."""

BREAKS = {"sanitize_error_message": 1}
REPLACE = {"(?<![A-Za-z0-9])sk-": r"\bsk-"}
