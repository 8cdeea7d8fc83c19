"""Takes the write lock too late, and fails in a race."""

BREAKS = {"dispatch_retest": 5}
REPLACE = {
    'we commit.\n        db.execute("BEGIN IMMEDIATE")': ('we commit.\n        db.execute("BEGIN")')
}
