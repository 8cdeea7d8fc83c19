"""Has a find_task that commits, and a dispatcher that does not call it."""

REPLACE = {
    "    row = db.execute(query, (task_id,)).fetchone()": (
        "    with db:\n        row = db.execute(query, (task_id,)).fetchone()"
    ),
    "task = find(db, task_id)": "task = read_task(db, task_id)",
}


def read_task(db, task_id):
    row = db.execute("SELECT * FROM tasks WHERE id = ?", [task_id]).fetchone()
    return row and Task(*row)
