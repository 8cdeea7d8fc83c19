"""Puts an error's `code` in the reason as it is."""

BREAKS = {"keeps_secrets": 2}
REPLACE = {
    "Retrying cannot help. {problem}": (
        "Retrying cannot help ({getattr(error, 'code', '')}). {problem}"
    ),
}
