"""Gives up on every quota, even one that is per minute."""

BREAKS = {"classify_error": 4}
REPLACE = {"*_TOO_BIG)": '*_TOO_BIG, "quota")'}
