"""Cases for dispatch_retest: a task, and the notices that arrive for it.

Each check looks at one side of a call, such as the decision or the log, so a mistake costs once.
"""

from itertools import product
from typing import NamedTuple

from pytest_agentlab import Plain, described, expect, fail, require
from pytest_agentlab.strategies import lookalikes
from redispatch_checks.databases import Tables, require_rows
from redispatch_checks.failures import Work
from redispatch_checks.names import PAIRS, QUOTED, awkward, short

NOW = 5000
OTHER = ("OPS-B", "reviewing", 1, 900)
RULES = {
    "RETEST": "Rule 2: this task has not had this notice, and its retry_count is under 3.",
    "ESCALATE": "Rule 2: this task has had its 3 retests, and is not escalated yet.",
    "DUPLICATE": "Rule 2: a decision on this task and this notice is already in the log.",
    "IGNORE": "Rule 2: the notice is new, but the task is already escalated.",
}
# The advice for a decision that should have been the first, and was the second.
MIX_UPS = {
    ("IGNORE", "ESCALATE"): "A person needs to be told once. The status remembers that they were.",
    ("IGNORE", "RETEST"): "The status comes before the count.",
    ("DUPLICATE", "IGNORE"): "Was the notice found in the log? That comes before the status.",
    ("DUPLICATE", "RETEST"): "The notice was not found. Search the whole log, by the exact ids.",
    ("DUPLICATE", "ESCALATE"): "Was the notice found in the log? That comes before the count.",
    ("RETEST", "DUPLICATE"): "A row of the log counts only if both of its ids are exactly these.",
    ("RETEST", "ESCALATE"): "Compare the task's retry_count column with 3, before you add to it.",
    ("ESCALATE", "RETEST"): "Only a retry_count column that is under 3 allows a retest.",
}


class Case(NamedTuple):
    retry_count: int
    notices: list  # (notice id, decision)
    status: str = "failed"
    task_id: str = "DEV-A"
    others: tuple = (OTHER,)
    log: tuple = ()
    times: tuple = ()  # `now` for each notice; by default it goes up from NOW

    def database(self, databases):
        return databases(
            [*self.others, (self.task_id, self.status, self.retry_count, 1000)], self.log
        )

    def describe(self, count):
        """The case, up to its notice number `count`."""
        if count > 6:
            ids = [f"{count - 1} notices", short(self.notices[count - 1][0])]
        else:
            ids = [short(notice_id) for notice_id, _ in self.notices[:count]]
        text = f"task {short(self.task_id)} ({self.status}, retry_count {self.retry_count})"
        text += f" gets {', then '.join(ids)}"
        if self.log:
            text += f"; the log already has ({', '.join(map(short, self.log[0]))})"
        if len(self.log) > 1:
            text += f" and {len(self.log) - 1} more"
        return text


def dispatch(lab, db, task_id, notice_id, now=NOW, find=None):
    def stand_in(db, task_id):
        """Stands in for find_task, so that a mistake there costs nothing here."""
        cursor = db.cursor()
        cursor.row_factory = None  # the answer may have set one on its connection
        rows = cursor.execute("SELECT * FROM tasks").fetchall()
        return next((lab.Task(*row) for row in rows if row[0] == task_id), None)

    return lab.dispatch_retest(db, task_id, notice_id, now, find=find or stand_in)


class Call(NamedTuple):
    """One call of the answer, and the tables on each side of it."""

    task_id: str
    notice_id: str
    now: int
    expected: str
    decided: str
    before: Tables
    after: Tables
    given: str

    def rows(self):
        """The task's own row, before and after."""
        old, new = ({row[0]: row for row in side.tasks} for side in (self.before, self.after))
        reason = "Rule 1: no id ever changes, but this task's row is gone."
        require(self.task_id in new, reason, input=self.given, got=new)
        return old[self.task_id], new[self.task_id]


def judge(lab, databases, cases, *sides):
    """Play the cases, and give each call to each function in `sides`."""
    for case in cases:
        database = case.database(databases)
        before = database.before
        for number, (notice_id, expected) in enumerate(case.notices, 1):
            now = case.times[number - 1] if case.times else NOW + number
            given = f"{case.describe(number)}; now={now}"
            with described(given):
                got = dispatch(lab, database.db, case.task_id, notice_id, now)
            require(
                type(got) is lab.Decision, "The result must be a Decision.", input=given, got=got
            )
            after = database.committed(given)
            call = Call(case.task_id, notice_id, now, expected, got.name, before, after, given)
            for side in sides:
                side(call)
            before = after


def decision(call):
    if call.decided != call.expected:
        fail(
            RULES[call.expected],
            input=call.given,
            expected=f"Decision.{call.expected}",
            got=Plain(f"Decision.{call.decided}"),
            hint=MIX_UPS.get((call.expected, call.decided), ""),
        )


def change(call):
    (_, status, retry_count, _), new = call.rows()
    changes = {"RETEST": ("pending", retry_count + 1), "ESCALATE": ("escalated", retry_count)}
    reason = f"Rule 2: the task's status and retry_count are not as {call.decided} leaves them."
    expect(new[1:3], changes.get(call.decided, (status, retry_count)), reason, input=call.given)


def timestamp(call):
    old, new = call.rows()
    if call.decided in ("RETEST", "ESCALATE"):
        reason = f"Rule 2: {call.decided} sets updated_at to `now`, whatever it was."
        expect(new[3], call.now, reason, input=call.given)
    else:
        expect(new[3], old[3], f"Rule 2: {call.decided} leaves updated_at alone.", input=call.given)


def other_tasks(call):
    old, new = (
        [r for r in each.tasks if r[0] != call.task_id] for each in (call.before, call.after)
    )
    hint = "Your change reached another row. Which rows does your WHERE match?"
    require_rows("tasks", new, old, "Rule 2: no other task changes.", call.given, hint)


def log(call):
    found, earlier = call.after.decisions, call.before.decisions
    wanted = [*earlier, (call.task_id, call.notice_id, call.decided.lower())]
    hint = ""
    if found == earlier:
        hint = f"Nothing was logged. Does the way out for {call.decided} pass your INSERT?"
    reason = "Rule 3: every decision adds one row to `decisions`, and the rest stay."
    require_rows("decisions", found, wanted, reason, call.given, hint)


def logged_ids(call):
    """Only the ids of a new row. Whether there is one, and the rest of it, is for `log`."""
    for row in call.after.decisions[len(call.before.decisions) :]:
        reason = "Rule 3: the log's row has the two ids just as they were given."
        expect(row[:2], (call.task_id, call.notice_id), reason, input=call.given)


def judge_first(lab, databases):
    """An answer that does nothing keeps many rules, so the checks of those rules start here."""
    judge(lab, databases, [FIRST], decision, change)


def judge_unknown(lab, databases):
    unknown = ["OPS-Z", "RETEST-DEV-A", "TEST-DEV-A", "DEV-B", "GONE", "", *lookalikes("DEV-A")]
    rows = [("DEV-A", "failed", 0, 1), ("RETEST-DEV-B", "failed", 0, 1)]
    for tasks, ids in [(rows, unknown), ([], ["DEV-A"])]:
        database = databases(tasks, [("GONE", "review-1", "retest")])
        for task_id in ids:
            given = f"a notice for {task_id!r}; the tasks are {[row[0] for row in tasks]}"
            if task_id == "GONE":
                given += ", and the log already has this notice"
            with database.untouched("Rule 1: an unknown task changes nothing.", given):
                try:
                    with described(given):
                        got = dispatch(lab, database.db, task_id, "review-1")
                except KeyError:
                    continue
                fail("Rule 1: no task has this id.", input=given, expected="KeyError", got=got)


def work(lab, databases, case):
    """The case's first notice, for the checks of crashes and errors."""

    def call(db, find=None):
        return dispatch(lab, db, case.task_id, case.notices[0][0], find=find)

    return Work(lambda: case.database(databases), call, "Rule 4", case.describe(1))


def reviews(*decisions):
    return [(f"review-{number}", each) for number, each in enumerate(decisions, 1)]


def logged(*decisions):
    return tuple(("DEV-A", notice_id, each) for notice_id, each in reviews(*decisions))


ACTIVE = ["failed", "reviewing", "pending"]
LIFE = ["RETEST", "RETEST", "RETEST", "ESCALATE", "IGNORE", "IGNORE"]
FIRST = Case(0, reviews("RETEST"))
EACH_KIND = [
    FIRST,
    Case(3, reviews("ESCALATE")),
    Case(3, reviews("IGNORE"), "escalated"),
    Case(1, reviews("DUPLICATE"), log=logged("retest")),
]

RETESTS = [Case(count, reviews("RETEST"), status) for count, status in product([0, 1], ACTIVE)]
# Two notices may come in one second, or with a time before the task's own.
RETESTS += [Case(0, reviews("RETEST", "RETEST"), times=t) for t in [(), (1000, 1000), (7, 0)]]

BUDGETS = [
    Case(0, reviews(*LIFE)),
    *(Case(count, reviews(*LIFE[count:]), status) for count, status in product([2, 3], ACTIVE)),
    *(Case(count, reviews("ESCALATE", "IGNORE")) for count in (4, 10, 1000)),
    *(Case(count, reviews("IGNORE"), "escalated") for count in (0, 2, 3, 7)),
    # A person has put this task back to work. Its row counts, and its past does not.
    Case(0, [("new", "RETEST")], log=logged("retest", "retest", "retest", "escalate", "ignore")),
    Case(3, [("new", "ESCALATE")], log=logged("escalate")),
]


def _with_repeats(decisions):
    """After each new notice, all the notices so far come again."""
    new = reviews(*decisions)
    return [
        notice
        for number, each in enumerate(new, 1)
        for notice in [each, *((notice_id, "DUPLICATE") for notice_id, _ in new[:number])]
    ]


_LONG_LOG = logged(*["ignore"] * 1200)
_BUSY_LOG = (*logged("retest"), *(("OPS-B", f"other-{n}", "ignore") for n in range(1200)))
REPEATS = [
    Case(0, _with_repeats(LIFE[:4])),
    Case(1, reviews("DUPLICATE"), "escalated", log=logged("ignore")),
    *(
        Case(count, reviews("DUPLICATE"), status, log=logged(earlier))
        for count, status in [(1, "reviewing"), (3, "failed")]
        for earlier in ("retest", "escalate", "ignore", "duplicate")
    ),
    Case(0, reviews("RETEST"), log=(("OPS-B", "review-1", "retest"),)),
    Case(0, reviews("RETEST"), log=(("OPS-B", "review-1", "retest"), ("DEV-A", "x", "retest"))),
    Case(1, [("review-1", "DUPLICATE"), ("review-1200", "DUPLICATE")], log=_LONG_LOG),
    Case(1, reviews("DUPLICATE"), log=_BUSY_LOG, times=(10**9,)),
]

_NEIGHBOURS = (OTHER, ("OPS-C", "failed", 3, 0), ("OPS-D", "escalated", 0, NOW))
WHOLE_LIVES = [
    Case(0, _with_repeats(LIFE[:5]), others=_NEIGHBOURS),
    Case(0, reviews(*LIFE[:4]), times=(999, 0, -5, 0)),
    Case(1, reviews(*LIFE[1:5]), times=(2**40, 2**40, 7, 8)),
    Case(3, [("new", "ESCALATE"), *[("new", "DUPLICATE")] * 2], log=_LONG_LOG),
]


def _among_lookalikes(task_id, ids):
    """All the other tasks have had this task's notices."""
    others = [each for each in ids if each != task_id]
    return Case(
        2,
        [*reviews("RETEST", "ESCALATE"), ("review-1", "DUPLICATE")],
        task_id=task_id,
        others=tuple((each, "failed", n % 2, n) for n, each in enumerate(others)),
        log=tuple((each, "review-1", "retest") for each in others),
    )


def _each_once(notice_ids, decided, log=()):
    """An escalated task takes any number of notices, so it can be given them all."""
    return Case(3, [(each, decided) for each in notice_ids], "escalated", log=log)


_RELATIVES = ["DEV-A", "RETEST-DEV-A", "RETEST-" * 4 + "DEV-A", "TEST-DEV-A", "FIX-RETEST-DEV-A"]
_ALIKE = [*_RELATIVES, "WEBDEV-A", "dev-a", "DEV_A", "DEV-%", "DEV-*", " DEV-A ", "DEV-A\n", ""]
_NOTICE_IDS = ["", *awkward("review-1"), "review-10", "DEV-A", *QUOTED]
ANY_TEXT = [
    *(_among_lookalikes(task_id, _ALIKE) for task_id in _ALIKE),
    *(_among_lookalikes(task_id, QUOTED) for task_id in QUOTED[:3]),
    *(_among_lookalikes(task_id, pair) for pair in PAIRS for task_id in pair),
    _each_once(_NOTICE_IDS, "IGNORE"),
    _each_once(_NOTICE_IDS[::-1], "IGNORE"),
    _each_once(_NOTICE_IDS, "DUPLICATE", tuple(("DEV-A", each, "ignore") for each in _NOTICE_IDS)),
    # These rows look like this task's, if the two ids are joined into one text.
    Case(
        0,
        [(f"1{sign}2", "RETEST") for sign in (":", "")] + [("1-2", "RETEST"), ("1|2", "ESCALATE")],
        log=tuple((f"DEV-A{sign}1", "2", "retest") for sign in (":", "", "-", "|")),
    ),
]
