"""Lets an auth pause end at a reset time."""

BREAKS = "wait_for_resume"
REPLACE = {"if kind is PauseKind.AUTH:": "if False:"}
