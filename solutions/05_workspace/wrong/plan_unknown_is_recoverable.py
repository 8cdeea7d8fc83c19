"""Lets the agent carry on after a failure that nobody understands."""

BREAKS = {"plan_recovery": 2}
REPLACE = {
    'in ("cancelled", "unknown")': '== "cancelled"',
    '== "tool_error"': 'in ("tool_error", "unknown")',
}
