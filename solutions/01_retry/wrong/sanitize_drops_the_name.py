"""Replaces the name along with its value."""

BREAKS = {"sanitize_error_message": 4}
REPLACE = {"message[done : value.start()]": "message[done : lead_in.start()]"}
