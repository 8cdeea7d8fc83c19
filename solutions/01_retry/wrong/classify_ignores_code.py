"""Reads the message alone, though openai puts insufficient_quota in the code."""

BREAKS = {"classify_error": 1}
REPLACE = {'getattr(error, "code", None)': "None"}
