"""Allows no quote between the name and the sign."""

BREAKS = "sanitize_error_message"
REPLACE = {"\\\\*[\"']?\\s*[=:]": r"\s*[=:]"}
