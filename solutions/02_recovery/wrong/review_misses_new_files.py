"""Asks `git diff`, which does not show new files."""

BREAKS = "review_attempt"
REPLACE = {'"status", "--porcelain"': '"diff", "HEAD"'}
