"""Takes the lock late, and starts again if it lost the race. Refills the table; hashes names."""

import hashlib
import time


def parse_task_id(task_id):
    if task_id[:7] == "RETEST-":
        inner = parse_task_id(task_id[7:])
        return ParsedId(inner.root_id, inner.retests + 1, inner.development_id)
    return ParsedId(task_id, 0, task_id[5:] if task_id[:5] == "TEST-" else task_id)


def dispatch_retest(db, task_id, notice_id, now, *, find=find_task):
    while True:
        try:
            with db:
                db.execute("BEGIN DEFERRED")
                return decide(db, find(db, task_id), notice_id, now)
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            time.sleep(0.05)


def decide(db, task, notice_id, now):
    if not task:
        raise KeyError("no such task")
    log = db.execute("SELECT notice_id FROM decisions WHERE task_id = ?", [task.id])
    if notice_id in {row[0] for row in log}:
        name = "duplicate"
    elif task.status == "escalated":
        name = "ignore"
    else:
        name = "escalate" if task.retry_count >= MAX_RETESTS else "retest"
    db.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?)", [task.id, notice_id, name])
    if name in ("retest", "escalate"):
        status = "pending" if name == "retest" else "escalated"
        row = [task.id, status, task.retry_count + (name == "retest"), now]
        db.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?)", row)
    return Decision(name)


def migrate_legacy(db, *, parse=parse_task_id):
    rows = db.execute("SELECT * FROM tasks ORDER BY updated_at, length(id)").fetchall()
    merged = {}
    for task_id, status, count, updated_at in rows:
        parsed = parse(task_id)
        earlier = merged[parsed.root_id][2] if parsed.root_id in merged else 0
        count = max(count, earlier, parsed.retests)
        merged[parsed.root_id] = (parsed.root_id, status, count, updated_at)
    db.execute("SAVEPOINT migration")
    try:
        db.execute("DELETE FROM tasks")
        db.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?)", merged.values())
    except sqlite3.Error as error:
        db.rollback()
        raise RuntimeError("nothing was migrated") from error
    db.commit()
    return len([row for row in rows if row[0] not in merged])


def status_report(db, width=15):
    lines, taken = [], set()
    for task_id, status, count, _ in db.execute("SELECT * FROM tasks ORDER BY 1").fetchall():
        name, digest = task_id, task_id
        while len(name) > width or name in taken:
            digest = hashlib.sha256(digest.encode()).hexdigest()
            name = f"{task_id[: width - 5]}~{digest[:4]}"
        taken.add(name)
        lines.append(f"{name.ljust(width)} {status.ljust(10)}{count:>3}")
    return lines
