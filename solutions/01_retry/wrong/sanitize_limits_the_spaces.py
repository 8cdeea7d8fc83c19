"""Allows at most 20 characters of white space after Bearer."""

BREAKS = {"sanitize_error_message": 2}
REPLACE = {"bearer\\s+": "bearer\\s{1,20}"}
