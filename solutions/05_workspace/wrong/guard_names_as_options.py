"""Leaves out `--`, so git reads a committed file whose name starts with `-` as an option."""

BREAKS = "guard_workspace"
REPLACE = {'"restore", "--", *tracked': '"restore", *tracked'}
