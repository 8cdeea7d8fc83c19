"""Misses a key that touches Chinese text."""

BREAKS = "keeps_secrets"
REPLACE = {'r"sk-[': 'r"\\bsk-['}
