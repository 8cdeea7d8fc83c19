"""Cases for find_task. The rows that a loose match would find first come first."""

from pytest_agentlab import expect

IDS = [
    "WEBDEV-A",
    "DEV-A-2",
    "RETEST-DEV-A",
    "dev-a",
    "DEV-A",
    "DEV_A",
    "API-DEV-B",
    "RETEST-DEV-C",
]
IDS += ["100-PERCENT", "100%", "DEV-*", "DEV-[A]", "FIX-DON'T", 'SAY-"HI"', "DEV-登录", "007"]
ROWS = {
    task_id: (task_id, ["pending", "passed", "failed"][n % 3], n % 4, 1000 + n)
    for n, task_id in enumerate(IDS)
}


def judge(lab, databases, groups):
    database = databases(ROWS.values())
    for reason, hint, ids in groups:
        for task_id in ids:
            given = f"find_task(db, {task_id!r})"
            expected = lab.Task(*ROWS[task_id]) if task_id in ROWS else None
            expect(lab.find_task(database.db, task_id), expected, reason, input=given, hint=hint)
    database.require_unchanged("Rule 3: the database was changed.", "a few calls of find_task")


PLAIN = [
    ("The result is the row, as a Task.", "Task(*row) makes one.", ["WEBDEV-A", "DEV-登录", "007"]),
    ("No task has this id.", "fetchone() gives None when there is no row.", ["OPS-Z"]),
]

EQUALS = "Compare with `=`. LIKE matches patterns, and ignores case."
EXACT = [
    (
        "Rule 1: the whole id must match, in the same case.",
        EQUALS,
        ["DEV-A", "DEV-B", "WEBDEV", "DEV-A ", "", "7"],
    ),
    ("Rule 1: case matters.", EQUALS, ["dev-a", "webdev-a"]),
    (
        "Rule 1: no prefix is added or dropped.",
        "Look up the id just as you were given it.",
        ["RETEST-DEV-A", "DEV-C", "RETEST-WEBDEV-A", "TEST-WEBDEV-A"],
    ),
]

WILDCARDS = [
    ("Rule 2: `_` and `%` are ordinary characters.", EQUALS, ["DEV_A", "WEBDEV_A", "100%", "%"]),
    ("Rule 2: GLOB's wildcards are ordinary too.", EQUALS, ["DEV-*", "DEV-[A]", "DEV-?"]),
]

QUOTES = [
    (
        "Rule 2: a quote in an id is an ordinary character, never SQL.",
        "Put ? in the SQL, and pass the id beside it: db.execute(query, (task_id,)).",
        ["x' OR '1'='1", 'x" OR "1"="1', "FIX-DON'T", 'SAY-"HI"'],
    )
]
