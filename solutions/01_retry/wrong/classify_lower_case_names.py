"""Lower-cases class names, and so finds a time-out in RuntimeOutputError."""

BREAKS = {"classify_error": [6, 7]}
REPLACE = {'"Timeout" in name': '"timeout" in name.lower()'}
