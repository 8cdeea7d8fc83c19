"""Starts a key at a word boundary, and there is none between Chinese and a letter."""

BREAKS = "sanitize_error_message"
REPLACE = {"(?<![A-Za-z0-9])sk-": r"\bsk-"}
