"""Gives a target to a decision that is no rollback."""

BREAKS = {"decide_recovery": []}
REPLACE = {'the task can wait."': 'the task can wait.", last_good_commit'}
