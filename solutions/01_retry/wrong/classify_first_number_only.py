"""Reads only the first status in the text."""

BREAKS = {"classify_error": 4}
REPLACE = {"_STATUS.findall(text)": "_STATUS.findall(text)[:1]"}
