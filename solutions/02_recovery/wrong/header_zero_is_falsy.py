"""Takes 0 ms for a missing header."""

BREAKS = "parse_retry_after"
REPLACE = {'""))) is not None:': '""))):'}
