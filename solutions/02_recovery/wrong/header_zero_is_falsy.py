"""Takes 0 ms for a missing header."""

BREAKS = {"parse_retry_after": 2}
REPLACE = {'""))) is not None:': '""))):'}
