"""Cases for migrate_legacy. An old row is (prefixes, status, retry_count, updated_at).

Each check looks at one side of the outcome, such as the ids or the counts, so a mistake costs once.
"""

import random
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

from pytest_agentlab import described, expect, fail
from redispatch_checks.databases import insert, listed, require_rows, require_tables
from redispatch_checks.failures import Work
from redispatch_checks.names import QUOTED, awkward

LOG = [("DEV-A", "review-1", "retest"), *[("RETEST-DEV-A", "review-2", "duplicate")] * 2]
LOG += [("GONE", "review-1", "escalate"), *[("DEV-B", f"review-{n}", "retest") for n in range(4)]]
STATUSES = ["pending", "reviewing", "passed", "failed", "escalated"]


class Family(NamedTuple):
    root_id: str
    rows: list
    folded: tuple  # status, retry_count, updated_at

    @property
    def old_rows(self):
        return [("RETEST-" * prefixes + self.root_id, *rest) for prefixes, *rest in self.rows]


def old_rows(families):
    """The families take turns, so that the rows of one task are not next to each other."""
    places = [(n, row) for family in families for n, row in enumerate(family.old_rows)]
    return [row for _, row in sorted(places, key=lambda place: place[0])]


def describe(families):
    return f"(id, status, retry_count, updated_at): {listed(old_rows(families))}"


def parser(lab, families):
    """Stands in for parse_task_id, so that a mistake there costs nothing here."""
    known = {
        "RETEST-" * prefixes + root: (root, prefixes)
        for root, rows, _ in [*families, *BOTH, chain("GONE", 0)]
        for prefixes in range(max(rows)[0] + 2)
    }

    @cache
    def parse(task_id):
        root, prefixes = known[task_id]
        return lab.ParsedId(root, prefixes, root.removeprefix("TEST-"))

    return parse


def judge(lab, databases, cases, *sides):
    """Migrate each list of families, and give the outcome to each function in `sides`."""
    for families in cases:
        database, given = databases(old_rows(families), LOG), describe(families)
        with described(given):
            got = lab.migrate_legacy(database.db, parse=parser(lab, families))
        found = {row[0]: row[1:] for row in database.committed(given).tasks}
        for side in sides:
            side(families, found, got)


def one_row_each(families, found, got):
    reason = "Rule 1: each task ends up as one row, under its root id."
    for family in families:
        if family.root_id not in found:
            hint = "" if min(family.rows)[0] == 0 else "This task had no row under its root id."
            given = _one_of(family, families)
            fail(reason, input=given, expected=f"a row for {family.root_id[:60]!r}", hint=hint)
    wanted = sorted(family.root_id for family in families)
    require_rows("tasks", list(found), wanted, reason, describe(families))


def _one_of(family, families):
    others = f"; and the rows of {len(families) - 1} more" if len(families) > 1 else ""
    return describe([family]) + others


def result(families, found, got):
    nested = [sum(row[0] > 0 for row in family.rows) for family in families]
    hint = "That is the number of tasks. Count rows." if got == sum(map(bool, nested)) else ""
    reason = "The result is the number of rows that had a RETEST- prefix."
    expect(got, sum(nested), reason, input=describe(families), hint=hint)


def counts(families, found, got):
    reason = "Rule 2: retry_count is the largest of the rows' prefix counts and retry_count values."
    for family in families:
        wanted = family.folded[1]
        if family.root_id in found and (count := found[family.root_id][1]) != wanted:
            mistakes = [
                (max(family.rows)[0], "That is the most prefixes. The column counts too."),
                (max(row[2] for row in family.rows), "That is the column's. Prefixes count too."),
            ]
            hint = next((hint for number, hint in mistakes if number == count), "")
            expect(count, wanted, reason, input=_one_of(family, families), hint=hint)


def newest(families, found, got):
    reason = "Rule 3: the status and updated_at are those of the newest row."
    for family in families:
        wanted = family.folded[::2]
        if family.root_id in found and (kept := found[family.root_id][::2]) != wanted:
            hint = ""
            if kept in [row[1::2] for row in family.rows]:
                tied = kept[1] == wanted[1]
                hint = "In a tie, more prefixes win." if tied else "That is an older row's."
            expect(kept, wanted, reason, input=_one_of(family, families), hint=hint)


def judge_first(lab, databases):
    """An answer that does nothing keeps many rules, so the checks of those rules start here."""
    judge(lab, databases, [BOTH], one_row_each)


def judge_the_rest(lab, databases):
    """The log and the rows with nothing to fold stay, in a first run and in a second."""
    families, late = [*BOTH, *UNTOUCHED], chain("DEV-LATE", 1)
    database, given = databases(old_rows(families), LOG), describe(families)
    database.ours.execute("UPDATE decisions SET number = number + 100")
    numbers, parse = database.log_numbers(), parser(lab, [*families, late])
    with described(given):
        lab.migrate_legacy(database.db, parse=parse)
    after = database.committed(given)
    require_rows("decisions", after.decisions, LOG, "Rule 4: the log was changed.", given)
    expect(database.log_numbers(), numbers, "Rule 4: the log's numbers changed.", input=given)
    wanted = sorted(old_rows(UNTOUCHED))
    found = [row for row in after.tasks if row[0].startswith("OPS-")]
    require_rows("tasks", found, wanted, "Rule 4: a task with nothing to fold changed.", given)

    given, reason = f"a second run on {given}", "Rule 4: a second run changes nothing."
    with described(given):
        got = lab.migrate_legacy(database.db, parse=parse)
    require_tables(database.committed(given), after, reason, given)
    expect(got, 0, "Rule 4: a second run returns 0.", input=given)

    insert(database.ours, late.old_rows, [])
    given = f"a later run, after these rows were added: {describe([late])}"
    with described(given):
        lab.migrate_legacy(database.db, parse=parse)
    found = [row[0] for row in database.committed(given).tasks if "LATE" in row[0]]
    require_rows("tasks", found, [late.root_id], "Rule 1: each task ends up as one row.", given)


def work(lab, databases, families):
    rows, stand_in = old_rows(families), parser(lab, families)

    def call(db, parse=stand_in):
        return lab.migrate_legacy(db, parse=parse)

    return Work(lambda: databases(rows, LOG), call, "Rule 5", describe(families))


def chain(root_id, retests):
    """A row for each retest. The last one is under review."""
    rows = [(n, "failed", 0, 100 + n) for n in range(retests)]
    last = (retests, "reviewing", 0, 100 + retests)
    return Family(root_id, [*rows, last], ("reviewing", retests, 100 + retests))


def one(rows, folded):
    return [Family("DEV-A", rows, folded)]


def _backwards(number, chance):
    """Start from the folded row, and add rows that must lose to it."""
    drawn = chance.choices([0, 0, 0, 1, 2, 3, 4, 9, 10, 12], k=chance.randint(1, 6))
    depths = list(dict.fromkeys(drawn))
    count = max(depths) + chance.choice([0, 0, 1, 7])
    status, time = chance.choice(STATUSES), chance.choice([0, -3, 10, 100, 2**31, 2**40])
    holder = chance.choice(depths) if count > max(depths) else None
    winner, rows = chance.choice(depths), []
    for depth in depths:
        column = count if depth == holder else chance.randint(0, count)
        if depth == winner:
            rows.append((depth, status, column, time))
        else:
            age = chance.choice([0, 0, 1, 91] if depth < winner else [1, 1, 91])
            rows.append((depth, chance.choice(STATUSES), column, time - age))
    # Some root ids sort before RETEST- and some after it.
    return Family(f"{chance.choice(['DEV', 'WEB'])}-{number}", rows, (status, count, time))


# The seed is fixed, so every answer meets the same rows.
_chance = random.Random(6)
MIXED = [[_backwards(number, _chance) for number in range(40)] for _ in range(3)]
MIXED.append(one([(300, "failed", 0, 1), (1, "passed", 0, 2)], ("passed", 300, 2)))

BOTH = [chain("DEV-A", 2), chain("DEV-B", 1)]
ORPHAN = Family("DEV-C", [(2, "passed", 0, 7)], ("passed", 2, 7))
WRITES = {
    f"{event} ON tasks WHEN {row}.id = '{task_id}'": f"{words} {task_id!r}"
    for event, row, words, ids in [
        ("DELETE", "OLD", "deleting", ["RETEST-DEV-A", "RETEST-DEV-B", "RETEST-RETEST-DEV-C"]),
        ("INSERT", "NEW", "writing", ["DEV-B", "DEV-C"]),
        ("UPDATE", "NEW", "updating", ["DEV-B", "DEV-C"]),
    ]
    for task_id in ids
}
MANY = [chain(f"DEV-{number}", 1) for number in range(520)]
UNTOUCHED = [
    Family(f"OPS-{status}-{count}", [(0, status, count, count)], (status, count, count))
    for status, count in product(STATUSES, [0, 3, 8])
]
FOLDS = [
    BOTH,
    [ORPHAN],
    [chain("DEV-A", 1), chain("TEST-DEV-A", 2), chain("WEB-B", 0)],
    [chain("DEV-A", 0)],
    [],
    MIXED[0],
    MIXED[-1],
]

COUNTS = [
    one([(0, "failed", 0, 1), (3, "failed", 0, 2)], ("failed", 3, 2)),
    [chain("A", 5)],
    one([(0, "failed", 3, 1), (1, "failed", 0, 2)], ("failed", 3, 2)),
    one([(0, "failed", 1, 1), (2, "failed", 1, 2)], ("failed", 2, 2)),
    one([(1, "failed", 2, 1), (0, "failed", 0, 2)], ("failed", 2, 2)),
    one([(1, "passed", 0, 9), (2, "failed", 0, 2)], ("passed", 2, 9)),
    *MIXED,
]

_TIED = [(0, "reviewing", 3, 5), (2, "passed", 0, 5), (1, "failed", 0, 5)]
NEWEST = [
    one([(0, "failed", 0, 9), (1, "passed", 0, 100), (2, "pending", 0, 20)], ("passed", 2, 100)),
    one([(0, "passed", 0, 50), (1, "failed", 0, 20)], ("passed", 1, 50)),
    [
        Family(f"{start}{n}", list(rows), ("passed", 3, 5))
        for start in "AZ"
        for n, rows in enumerate(permutations(_TIED))
    ],
    [
        Family(f"{old}-{new}", [(0, old, 0, 1), (1, new, 0, 1)], (new, 1, 1))
        for old, new in permutations(STATUSES, 2)
    ],
    *MIXED,
]

_NAMES = [*awkward("DEV-A"), *QUOTED, "DEV_A", "WEBDEV-A", "SETTER", "RETESTER-A", "RETEST"]
_NAMES += ["FIX-RETEST-A", "FIX-A", "TEST-RETEST-A", "TEST-A", "A", "retest-a", "a", "RETEST_A"]
ANY_TEXT = [
    [chain(name, (number + shift) % 3) for number, name in enumerate(_NAMES)] for shift in range(3)
]
