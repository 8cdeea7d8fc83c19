"""Prefers the coarser header."""

BREAKS = "parse_retry_after"
REPLACE = {'""))) is not None:': '""))) is not None and not text:'}
