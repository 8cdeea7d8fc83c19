"""Keeps both ends, and trusts that to be enough."""

BREAKS = {"status_report": 4}
REPLACE = {"if name in lines:": "if False:", "lines[name] =": "lines[task_id] ="}
