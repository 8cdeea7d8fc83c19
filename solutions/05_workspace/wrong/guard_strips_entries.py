"""Strips each entry, and with it the first of the status letters."""

BREAKS = {"guard_workspace": 1}
REPLACE = {
    "entry[3:]": "entry.strip()[3:]",
}
