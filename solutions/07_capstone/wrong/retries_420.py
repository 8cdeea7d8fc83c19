"""Takes 420 for a rate limit."""

BREAKS = {"never_retries_hopeless": 1}
REPLACE = {
    "(408, 409, 429)": "(408, 409, 420, 429)",
}
