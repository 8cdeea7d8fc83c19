"""Finds a duplicate in the log even when the task is gone."""

BREAKS = {"dispatch_retest": 1}
REPLACE = {"if task is None:": "if task is None and not was_logged(db, task_id):"}


def was_logged(db, task_id):
    return db.execute("SELECT 1 FROM decisions WHERE task_id = ?", [task_id]).fetchall()
