"""Visits the good commit, and leaves the branch on the bad one."""

BREAKS = {"execute_recovery": 2}
REPLACE = {'"reset", "--hard"': '"checkout", "--force"'}
