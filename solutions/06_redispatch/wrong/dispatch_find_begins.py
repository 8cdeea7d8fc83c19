"""Has a find_task that begins a transaction inside the dispatcher's."""

BREAKS = {"dispatch_retest": 5}
REPLACE = {
    "    row = db.execute(query, (task_id,)).fetchone()": (
        '    db.execute("BEGIN")\n'
        "    row = db.execute(query, (task_id,)).fetchone()\n"
        "    db.commit()"
    ),
}
