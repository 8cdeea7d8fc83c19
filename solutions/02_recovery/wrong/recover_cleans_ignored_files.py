"""Deletes ignored files, such as .env."""

BREAKS = {"execute_recovery": 2}
REPLACE = {'"-d")': '"-dx")'}
