"""Shortens an error for the reason before it redacts, and so leaves part of a key."""

BREAKS = {"keeps_secrets": 2}
REPLACE = {
    'f"Retrying cannot help. {problem}"': '"Refused. " + _KEY.sub("", str(error)[:200])',
}
