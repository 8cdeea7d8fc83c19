"""Looks for 'concurrent', which misses 'concurrency'."""

BREAKS = {"classify_error": 3}
REPLACE = {'says("concurren")': 'says("concurrent")'}
