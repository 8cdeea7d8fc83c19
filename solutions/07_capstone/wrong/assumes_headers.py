"""Takes it that every response has headers."""

BREAKS = {"finishes": 5}
REPLACE = {
    'getattr(getattr(error, "response", None), "headers", {})': (
        'error.response.headers if hasattr(error, "response") else {}'
    ),
}
