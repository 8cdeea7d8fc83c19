"""Trusts any status_code, even the 200 of an error inside a stream."""

BREAKS = {"classify_error": 4}
REPLACE = {" and 400 <= status <= 599": ""}
