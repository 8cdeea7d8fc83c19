"""Allows no quote between the name and the sign."""

BREAKS = {"sanitize_error_message": 3}
REPLACE = {"\\\\*[\"']?\\s*[=:]": r"\s*[=:]"}
