"""Keeps a table of names in the database."""

BREAKS = {"status_report": 5}
REPLACE = {
    "    lines: dict": (
        '    db.execute("CREATE TABLE IF NOT EXISTS names (id, name)")\n    lines: dict'
    ),
}
