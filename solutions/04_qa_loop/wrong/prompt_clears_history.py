"""Keeps the history out of the prompt by clearing it."""

BREAKS = "generate_subtask_prompt"
REPLACE = {"files = set(subtask.files)": "memory.history.clear()\n    files = set(subtask.files)"}
