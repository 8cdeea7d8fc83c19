"""Does not take an HTTPStatus for an integer."""

BREAKS = {"classify_error": 4}
REPLACE = {"isinstance(status, int)": "type(status) is int"}
