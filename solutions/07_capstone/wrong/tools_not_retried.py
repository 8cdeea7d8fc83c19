"""Stops at a tool's first failure."""

BREAKS = {"finishes": 3}
REPLACE = {
    "_persist(run_tool, log, limits)": "_persist(run_tool, log, Limits(0, 1, limits.call_timeout))"
}
