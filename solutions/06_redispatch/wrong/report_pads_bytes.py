"""Pads a name by its length in bytes."""

BREAKS = {"status_report": 1}
REPLACE = {"{name:<{width}}": "{name.encode().ljust(width).decode()}"}
