"""Reads the message alone, though openai puts insufficient_quota in the code."""

BREAKS = "classify_error"
REPLACE = {'getattr(error, "code", None)': "None"}
