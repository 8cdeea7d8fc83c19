"""Strips each entry, and with it the first of the status letters."""

BREAKS = "guard_workspace"
REPLACE = {
    "entry[3:]": "entry.strip()[3:]",
}
