"""Measures an id in bytes."""

BREAKS = {"status_report": 2}
REPLACE = {"if len(name) > width:": "if len(name.encode()) > width:"}
