"""Retries a tool's 404."""

BREAKS = {"never_retries_hopeless": 1}
REPLACE = {
    "if _is_hopeless(error):": (
        'if _is_hopeless(error) and not (call.keywords and getattr(error, "status_code", 0) ='
        "= 404):"
    ),
}
