"""Asks `git diff`, which does not show new files."""

BREAKS = {"review_attempt": 1}
REPLACE = {'"status", "--porcelain"': '"diff", "HEAD"'}
