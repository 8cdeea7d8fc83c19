"""Keeps both ends, and trusts that to be enough."""

BREAKS = "status_report"
REPLACE = {"if name in lines:": "if False:", "lines[name] =": "lines[task_id] ="}
