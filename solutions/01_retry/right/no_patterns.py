"""Scans for secrets one character at a time, prefers the token's marker, and keeps a full stop."""

import string

ALNUM = frozenset(string.ascii_letters + string.digits)
IN_KEY = ALNUM | set("._-")
IN_VALUE = IN_KEY | set("+/=~")


def skip(text, at, allowed):
    while at < len(text) and text[at] in allowed:
        at += 1
    return at


def value_start(text, at):
    """Where a value would start, if a lead-in starts at `at`."""
    word = text[at : at + 6].lower()
    if word == "bearer" and text[at + 6 : at + 7].isspace():
        return skip(text, at + 6, string.whitespace)
    for name in ("token", "secret", "key"):
        if word.startswith(name):
            at += len(name)
            at = skip(text, at + text.startswith(("'", '"'), at), " ")
            if text.startswith(("=", ":"), at):
                at = skip(text, at + 1, " ")
                return at + text.startswith(("'", '"'), at)
    return None


def sanitize_error_message(message):
    kept, at = "", 0
    while at < len(message) and len(kept) < 500:
        start = value_start(message, at)
        if start and len(value := message[start : skip(message, start, IN_VALUE)].rstrip(".")) > 7:
            kept, at = kept + message[at:start] + "[REDACTED_TOKEN]", start + len(value)
            continue
        if message.startswith("sk-", at) and message[max(at - 1, 0) : at] not in ALNUM:
            key = message[at : skip(message, at, IN_KEY)].rstrip(".")
            if len(key) >= 23:
                kept, at = kept + "[REDACTED_API_KEY]", at + len(key)
                continue
        kept, at = kept + message[at], at + 1
    return kept[:500]
