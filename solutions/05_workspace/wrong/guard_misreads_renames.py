"""Reads a rename's second path as an entry of its own."""

BREAKS = {"guard_workspace": 1}
REPLACE = {
    ', "--no-renames"': "",
}
