"""Turns backslashes into slashes, though git's are part of a name."""

BREAKS = {"guard_workspace": 1}
REPLACE = {"entry[3:]": r'entry[3:].replace("\\", "/")'}
