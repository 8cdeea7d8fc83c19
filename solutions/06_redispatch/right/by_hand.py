"""Commits and rolls back by hand, writes while it reads, and counts a wide character twice."""

from unicodedata import east_asian_width


def dispatch_retest(db, task_id, notice_id, now, *, find=find_task):
    if find(db, task_id) is None:  # safe without the lock, since no task is ever removed
        raise KeyError(task_id)
    cursor = db.cursor()
    cursor.execute("begin exclusive")
    try:
        task = find(db=db, task_id=task_id)
        cursor.execute("SELECT notice_id FROM decisions WHERE task_id = ?", [task_id])
        if (notice_id,) in cursor.fetchall():
            decision = Decision.DUPLICATE
        elif task.status == "escalated":
            decision = Decision.IGNORE
        else:
            decision = Decision.RETEST if task.retry_count < 3 else Decision.ESCALATE
            status = "pending" if task.retry_count < 3 else "escalated"
            cursor.execute("UPDATE tasks SET status = ? WHERE id = ?", [status, task_id])
            cursor.execute("UPDATE tasks SET updated_at = ? WHERE id = ?", [now, task_id])
        if decision is Decision.RETEST:
            cursor.execute("UPDATE tasks SET retry_count = retry_count + 1 WHERE id = ?", [task_id])
        row = [task_id, notice_id, decision.value]
        cursor.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?)", row)
        cursor.execute("commit")
    except Exception:
        cursor.execute("rollback")
        raise
    return decision


def migrate_legacy(db, *, parse=parse_task_id):
    folded = 0
    db.execute("BEGIN")
    try:
        for task_id, status, count, time in db.execute("SELECT * FROM tasks ORDER BY length(id)"):
            parsed = parse(task_id)
            if parsed.retests:
                folded += db.execute("DELETE FROM tasks WHERE id = ?", [task_id]).rowcount
                merge(db, parsed.root_id, status, max(count, parsed.retests), time)
    except Exception:
        db.rollback()
        raise
    db.commit()
    return folded


def merge(db, *row):
    try:
        db.execute("INSERT INTO tasks VALUES (?, ?, ?, ?)", row)
    except sqlite3.IntegrityError:
        changed = db.execute(
            "UPDATE tasks SET status = iif(:time >= updated_at, :status, status),"
            " retry_count = max(retry_count, :count), updated_at = max(updated_at, :time)"
            " WHERE id = :id",
            dict(zip(["id", "status", "count", "time"], row)),
        )
        if not changed.rowcount:
            raise


def columns(text):
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in text)


def status_report(db, width=15):
    lines = []
    for number, row in enumerate(db.execute("SELECT * FROM tasks ORDER BY id")):
        name = row[0] if columns(row[0]) <= width else f"{row[0][:5]}~{number}"
        lines.append(f"{name}{' ' * (width - columns(name))} {row[1]} {row[2]}")
    return lines
