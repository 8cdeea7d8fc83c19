"""Redacts an error's text, but logs its response as it is."""

BREAKS = {"keeps_secrets": 2}
REPLACE = {
    "log(problem)": (
        "log(f\"{problem} {getattr(error, 'response', None) and dict(getattr(error.response, '"
        "headers', {}))}\")"
    ),
}
