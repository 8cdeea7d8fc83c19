"""Ignores `width`."""

BREAKS = {"status_report": [2, 3]}
REPLACE = {"    lines: dict[str, str] = {}": "    lines, width = {}, 15"}
