"""Takes every 403 for a refused key, before it reads the text."""

BREAKS = {"classify_error": 4}
REPLACE = {
    "if 400 in statuses and": (
        "if 403 in statuses:\n        return ErrorType.AUTH\n    if 400 in statuses and"
    )
}
