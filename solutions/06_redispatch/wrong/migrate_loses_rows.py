"""Has no transaction, so a crash after the deletes loses the newest status."""

BREAKS = {"migrate_legacy": 5}
REPLACE = {'        db.execute("BEGIN IMMEDIATE")\n        families': "        families"}
