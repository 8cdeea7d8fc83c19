"""Takes a gateway's time-out for hopeless."""

BREAKS = {"finishes": 3}
REPLACE = {'return getattr(error, "code"': 'return status == 504 or getattr(error, "code"'}
