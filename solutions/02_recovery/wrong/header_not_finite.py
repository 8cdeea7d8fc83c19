"""Trusts float(), which also reads "nan" and "inf"."""

BREAKS = {"parse_retry_after": 6}
REPLACE = {"number if math.isfinite(number) else None": "number"}
