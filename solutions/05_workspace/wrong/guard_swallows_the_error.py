"""Swallows the block's exception after a rollback."""

BREAKS = {"guard_workspace": 4}
REPLACE = {
    '_git(repo, "restore", "--", *tracked)': (
        '_git(repo, "restore", "--", *tracked)\n            return'
    ),
}
