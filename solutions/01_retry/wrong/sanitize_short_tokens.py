"""Redacts values of 7 characters."""

BREAKS = {"sanitize_error_message": 2}
REPLACE = {"{8,}": "{7,}"}
