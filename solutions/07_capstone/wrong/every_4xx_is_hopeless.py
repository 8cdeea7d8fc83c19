"""Gives up on a rate limit, because it is a 4xx."""

BREAKS = {"finishes": 3}
REPLACE = {" and status not in (408, 409, 429)": ""}
