"""Reads retry-after as a number, whatever it holds."""

BREAKS = {"finishes": 5}


def _asked_wait(error):
    headers = error.response.headers if hasattr(error, "response") else {}
    return float(headers.get("retry-after", 0)) + float(headers.get("retry-after-ms", 0)) / 1000
