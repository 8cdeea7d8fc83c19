"""Commits the change, and logs it afterwards."""

BREAKS = {"dispatch_retest": 4}
REPLACE = {'        log = "INSERT': '        db.commit()\n        log = "INSERT'}
