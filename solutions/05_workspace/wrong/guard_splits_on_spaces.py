"""Takes the last word of an entry for its path."""

BREAKS = {"guard_workspace": 1}
REPLACE = {
    "entry[3:]": "entry.split()[-1]",
}
