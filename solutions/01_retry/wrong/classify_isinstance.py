"""Relies on isinstance alone, which misses the SDKs' own classes."""

BREAKS = {"classify_error": 6}
REPLACE = {"type(error).__mro__": "(ConnectionError, TimeoutError) if isinstance(error, cls)"}
