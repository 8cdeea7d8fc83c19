"""Gives up on a rate limit, because it is a 4xx."""

BREAKS = "finishes"
REPLACE = {" and status not in (408, 409, 429)": ""}
