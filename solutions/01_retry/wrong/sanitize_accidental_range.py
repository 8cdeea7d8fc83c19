"""Writes +-/ in a character class, which takes in the comma."""

BREAKS = {"sanitize_error_message": 2}
REPLACE = {"._+/=~-": "._+-/=~"}
