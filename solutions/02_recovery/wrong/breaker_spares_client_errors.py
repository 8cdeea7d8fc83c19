"""Does not count a 401."""

BREAKS = {"CircuitBreaker": 2}
REPLACE = {
    "except Exception:": (
        "except Exception as error:\n"
        '            if getattr(error, "status_code", None) == 401:\n'
        "                raise"
    )
}
