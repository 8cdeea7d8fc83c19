"""Redacts values of 7 characters."""

BREAKS = "sanitize_error_message"
REPLACE = {"{8,}": "{7,}"}
