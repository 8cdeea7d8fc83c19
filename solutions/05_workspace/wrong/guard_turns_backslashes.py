"""Turns backslashes into slashes, though git's are part of a name."""

BREAKS = "guard_workspace"
REPLACE = {"entry[3:]": r'entry[3:].replace("\\", "/")'}
