"""Looks for Timeout in the error's text, and not in the name of its class."""

BREAKS = {"choose_recovery": 5}
REPLACE = {
    '"Timeout" in classes': '"timeout" in text',
}
