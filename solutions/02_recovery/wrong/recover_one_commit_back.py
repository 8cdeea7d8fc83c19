"""Undoes only the newest commit."""

BREAKS = {"execute_recovery": 2}
REPLACE = {'"--hard", memory["last_good_commit"]': '"--hard", "HEAD~1"'}
