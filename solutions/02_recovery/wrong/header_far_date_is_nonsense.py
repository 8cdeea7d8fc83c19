"""Takes a date in another century for nonsense."""

BREAKS = {"parse_retry_after": 5}
REPLACE = {
    "# A date without a zone": (
        "if moment.year >= 2100:\n        return None\n    # A date without a zone"
    )
}
