"""Ignores `width`."""

BREAKS = "status_report"
REPLACE = {"    lines: dict[str, str] = {}": "    lines, width = {}, 15"}
