"""Trusts the summary to remember the task."""

BREAKS = {"auto_compact": 4}
REPLACE = {
    '[task, text_message("user", f': '[text_message("user", f',
}
