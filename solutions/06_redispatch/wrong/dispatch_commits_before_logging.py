"""Commits the change, and logs it afterwards."""

BREAKS = "dispatch_retest"
REPLACE = {'        log = "INSERT': '        db.commit()\n        log = "INSERT'}
