"""Deletes ignored files, such as .env."""

BREAKS = "execute_recovery"
REPLACE = {'"-d")': '"-dx")'}
