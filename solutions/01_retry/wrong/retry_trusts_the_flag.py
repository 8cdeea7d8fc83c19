"""Retries an AUTH error that claims to be retryable."""

BREAKS = {"should_retry": 1}
REPLACE = {"(ErrorType.AUTH, ErrorType.PERMANENT)": "(ErrorType.PERMANENT,)"}
