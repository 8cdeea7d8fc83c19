"""Takes a gateway's time-out for hopeless."""

BREAKS = "finishes"
REPLACE = {'return getattr(error, "code"': 'return status == 504 or getattr(error, "code"'}
