"""Prefers an error's `message` attribute to its text."""

BREAKS = {"choose_recovery": 3}
REPLACE = {
    "str(outcome).lower()": 'str(getattr(outcome, "message", outcome)).lower()',
}
