"""Sends the model only the start of a long result."""

BREAKS = {"finishes": 1}
REPLACE = {
    "await _persist(run_tool, log, limits)": "(await _persist(run_tool, log, limits))[:2000]",
}
