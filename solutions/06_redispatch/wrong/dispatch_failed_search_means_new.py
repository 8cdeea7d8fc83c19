"""Takes a failed search of the log for "not seen before"."""

BREAKS = {"dispatch_retest": 4}
REPLACE = {
    "db.execute(seen, (task_id, notice_id)).fetchall()": "search(db, seen, task_id, notice_id)"
}


def search(db, query, *ids):
    try:
        return db.execute(query, ids).fetchall()
    except sqlite3.Error:
        return []
