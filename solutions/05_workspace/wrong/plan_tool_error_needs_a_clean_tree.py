"""Resumes after a tool's error only if no file has changed."""

BREAKS = {"plan_recovery": 3}
REPLACE = {
    '== "tool_error"': '== "tool_error" and not after.changed_files',
}
