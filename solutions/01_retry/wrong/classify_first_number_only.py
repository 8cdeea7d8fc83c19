"""Reads only the first status in the text."""

BREAKS = "classify_error"
REPLACE = {"_STATUS.findall(text)": "_STATUS.findall(text)[:1]"}
