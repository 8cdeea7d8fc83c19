"""Adds an index to the database."""

BREAKS = {"find_task": 3}
REPLACE = {
    "    row = db.execute(query": (
        '    db.execute("CREATE INDEX IF NOT EXISTS by_id ON tasks (id)")\n'
        "    row = db.execute(query"
    ),
}
