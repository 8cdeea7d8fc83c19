"""Loses a character that UTF-8 cannot encode."""

BREAKS = {"sanitize_error_message": 4}
REPLACE = {
    "pieces, done = [], 0": (
        'message = message.encode(errors="replace").decode()\n    pieces, done = [], 0'
    )
}
