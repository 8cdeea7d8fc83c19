"""Leaves the thinking to SQL, rebuilds the table to migrate it, and numbers every long name."""

import re


def parse_task_id(task_id):
    parts = re.fullmatch("((?:RETEST-)*)((?:TEST-)?(.*))", task_id, re.DOTALL)
    prefixes, root, development = parts.groups()
    return ParsedId(root, len(prefixes) // 7, development)


def find_task(db, task_id):
    db.row_factory = sqlite3.Row
    for row in db.execute("SELECT * FROM tasks WHERE id IS :id", {"id": task_id}):
        return Task(**row)


DECIDE = """
INSERT INTO decisions (task_id, notice_id, decision)
SELECT id, :notice, CASE
    WHEN (id, :notice) IN (SELECT task_id, notice_id FROM decisions) THEN 'duplicate'
    WHEN status = 'escalated' THEN 'ignore'
    WHEN retry_count >= 3 THEN 'escalate'
    ELSE 'retest' END
FROM tasks WHERE id = :task
"""
CHANGES = {"retest": "'pending', retry_count = retry_count + 1", "escalate": "'escalated'"}


def dispatch_retest(db, task_id, notice_id, now, *, find=None):
    db.execute("BEGIN")  # enough, since the first statement writes
    try:
        added = db.execute(DECIDE, {"task": task_id, "notice": notice_id})
        if not added.rowcount:
            raise KeyError(task_id)
        query = "SELECT decision FROM decisions WHERE number = ?"
        (decision,) = db.execute(query, [added.lastrowid]).fetchone()
        if decision in CHANGES:
            query = f"UPDATE tasks SET status = {CHANGES[decision]}, updated_at = ? WHERE id = ?"
            db.execute(query, [now, task_id])
    except BaseException:
        db.execute("ROLLBACK")
        raise
    db.execute("COMMIT")
    return Decision(decision)


MIGRATE = """
BEGIN EXCLUSIVE;
ALTER TABLE tasks RENAME TO old;
CREATE TABLE tasks (id TEXT PRIMARY KEY, status TEXT, retry_count INTEGER, updated_at INTEGER);
INSERT INTO tasks
SELECT root(id), status, most, updated_at FROM (
    SELECT *, max(max(depth(id), retry_count)) OVER family AS most,
        row_number() OVER (family ORDER BY updated_at DESC, depth(id) DESC) AS place
    FROM old WINDOW family AS (PARTITION BY root(id))
) WHERE place = 1;
DROP TABLE old;
COMMIT;
"""


def migrate_legacy(db, *, parse=parse_task_id):
    db.create_function("root", 1, lambda task_id: parse(task_id).root_id)
    db.create_function("depth", 1, lambda task_id: parse(task_id).retests)
    (nested,) = db.execute("SELECT count(*) FROM tasks WHERE id GLOB 'RETEST-*'").fetchone()
    with db:
        db.executescript(MIGRATE)
    return nested


def status_report(db, width=15):
    rows = sorted(map(tuple, db.execute("SELECT * FROM tasks")))
    names = [
        row[0] if len(row[0]) <= width else f"{row[0][: width - 3]}~{number:02}"
        for number, row in enumerate(rows)
    ]
    longest = max(map(len, names), default=0)
    return [f"{name.rjust(longest)} {row[1]} {row[2]} " for name, row in zip(names, rows)]
