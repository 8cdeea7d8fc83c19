"""Leaves out `--`, so git reads a committed file whose name starts with `-` as an option."""

BREAKS = {"guard_workspace": 5}
REPLACE = {'"restore", "--", *tracked': '"restore", *tracked'}
