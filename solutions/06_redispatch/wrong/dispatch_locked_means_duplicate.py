"""Takes a locked database for a sign that another worker has the notice."""

BREAKS = {"dispatch_retest": 4}
REPLACE = {
    'we commit.\n        db.execute("BEGIN IMMEDIATE")': (
        "we commit.\n        if not lock(db):\n            return Decision.DUPLICATE"
    ),
}


def lock(db):
    try:
        return db.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError:
        return None
