"""Keeps the reason of a subtask that was stuck before."""

BREAKS = {"execute_recovery": 4}
REPLACE = {
    "stuck_reason=decision.reason": ('stuck_reason=subtask.get("stuck_reason", decision.reason)'),
}
