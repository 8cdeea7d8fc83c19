"""Doubts every step that equals the one that it resumes at."""

BREAKS = {"run_task": 3}
REPLACE = {"resumed and index == start": "resumed and step == steps[start]"}
