"""Spares .env, and no other ignored file."""

BREAKS = {"execute_recovery": 2}
REPLACE = {'"-d")': '"-dx", "--exclude=.env")'}
