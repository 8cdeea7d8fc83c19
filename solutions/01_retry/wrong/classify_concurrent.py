"""Looks for 'concurrent', which misses 'concurrency'."""

BREAKS = "classify_error"
REPLACE = {'says("concurren")': 'says("concurrent")'}
