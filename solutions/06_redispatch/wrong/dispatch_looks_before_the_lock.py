"""Looks for the notice before it has the lock."""

BREAKS = {"dispatch_retest": 5}
REPLACE = {
    "    with db:  # commits": (
        '    logged = db.execute("SELECT task_id, notice_id FROM decisions").fetchall()\n'
        "    with db:  # commits"
    ),
    "db.execute(seen, (task_id, notice_id)).fetchall()": "(task_id, notice_id) in logged",
}
