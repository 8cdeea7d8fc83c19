"""Stops at a reply with no stop reason, in place of asking again."""

BREAKS = {"whole_replies_only": 2}
REPLACE = {
    "if _is_hopeless(error):": "if _is_hopeless(error) or isinstance(error, ConnectionError):",
}
