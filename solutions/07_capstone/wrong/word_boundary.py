"""Misses a key that touches Chinese text."""

BREAKS = {"keeps_secrets": 2}
REPLACE = {'r"sk-[': 'r"\\bsk-['}
