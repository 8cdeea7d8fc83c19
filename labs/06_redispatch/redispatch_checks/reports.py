"""Cases for status_report. Any way of shortening passes that keeps to the rules."""

import re
from typing import NamedTuple

from pytest_agentlab import described, expect, require

STATUSES = ["pending", "escalated", "passed", "reviewing", "failed"]
LINE = re.compile(r" *(\S+) +(\S+) +(\S+) *")


class Case(NamedTuple):
    ids: list
    width: int | None = None  # None for the default
    hint: str = ""


def judge(lab, databases, cases):
    for case in cases:
        rows = [(each, STATUSES[n % 5], n % 4, 900 - n) for n, each in enumerate(case.ids)]
        database, width = databases(rows), case.width or 15
        given = f"width {width}, and these ids: {', '.join(case.ids[:7]) or 'none'}"
        given += f", and {len(rows) - 7} more" * (len(rows) > 7)
        with described(given):
            lines = lab.status_report(database.db, *[case.width] * bool(case.width))
        require(
            type(lines) is list and len(lines) == len(rows) and {*map(type, lines)} <= {str},
            "The report is a list with one line of text for each task, and no header.",
            input=given,
            expected=f"{len(rows)} lines",
            got=lines,
        )
        _judge_order(sorted(rows), lines, given)
        owners, columns = {}, set()
        for row, line in zip(sorted(rows), lines, strict=True):
            name, column = _judge_line(row, line, width)
            require(
                name not in owners,
                f"Rule 4: {owners.get(name)} and {row[0]} have the same name.",
                input=f"width {width}",
                got=name,
                hint=case.hint,
            )
            owners[name] = row[0]
            columns.add(column)
        reason, hint = "Rule 1: the statuses do not line up.", "Pad each name: f'{name:<{width}}'."
        require(len(columns) <= 1, reason, input=given, got=lines, hint=hint)
        database.require_unchanged("Rule 5: the database was changed.", given)


def _judge_order(rows, lines, given):
    """Fail if the lines have the right statuses and counts, but not in the right order."""
    wanted = [[status, str(retry_count)] for _, status, retry_count, _ in rows]
    found = [line.split()[1:] for line in lines]
    require(
        found == wanted or sorted(found) != sorted(wanted),
        "The lines are not sorted by id.",
        input=given,
        expected=", ".join(row[0] for row in rows[:7]),
        got=lines,
        hint="Use ORDER BY id: it goes by the whole id, and puts upper case first.",
    )


def _judge_line(row, line, width):
    """The name in this task's line, and the column where its status starts."""
    task_id, status, retry_count, _ = row
    given = f"the line of {task_id!r} ({status}, retry_count {retry_count}), with width {width}"
    fields = LINE.fullmatch(line)
    require(
        fields and fields.groups()[1:] == (status, str(retry_count)),
        "Rule 1: a line is the name, the status and the retry_count, with no line break.",
        input=given,
        got=line,
        hint="Put spaces between the three, even after the longest name.",
    )
    name = fields[1]
    if len(task_id) <= width:
        expect(name, task_id, "Rule 2: an id that fits is shown whole.", input=given)
    else:
        reason = f"Rule 3: the name has {len(name)} characters."
        hint = "The ~, and any number that you add, count toward the width."
        require(len(name) <= width, reason, input=given, got=name, hint=hint)
        reason = f"Rule 3: a shortened name starts with {task_id[:5]!r}, and holds a ~."
        require(name.startswith(task_id[:5]) and "~" in name, reason, input=given, got=name)
    return name, fields.start(2)


SHORT = [
    Case(["OPS-B", "DEV-A", "dev-a", "A", "WEBDEV-A-LOGIN", "RETEST-DEV-A", "DON'T"]),
    Case([]),
]
LONG = [
    Case(["DEV-A", "EXACTLY-FIFTEEN", "JUST-OVER-BY-ONE", "TEST-DEV-PAYMENTS-REFUND-ROUNDING"]),
    Case(["DEV-A", "TEN-LETTER", "ELEVEN-LONG", "TEST-DEV-PAYMENTS"], 10),
    Case(["DEV-A", "TEST-DEV-PAYMENTS-REFUND", "TEST-DEV-PAYMENTS-REFUNDS"], 24),
]

ENDS = "These ids start alike. Keep some of the end, or add a number."
ALIKE = ["DEV-SYNC-DATABASE", "DEV-SYNC-DATABASE-MOBILE", "DEV-SYNC-DATABASE-WEB"]
SAME_START = [
    Case(ALIKE, hint=ENDS),
    Case(["DEV-SYNC-DATABA", *ALIKE], hint=ENDS),
]

MIDDLE = "No fixed cut suits every id. Remember the names in use, and number one that is taken."
SHARDS = [f"TEST-DEV-MIGRATE-SHARD-{n}-OF-THE-ORDERS-DATABASE" for n in range(60)]
SAME_ENDS = [
    Case(["DEV-SYNC-DATABASE", "DEV-SYNC-DATABASE-DATABASE"], 10, MIDDLE),
    Case(SHARDS[:3], hint=MIDDLE),
    Case(SHARDS, hint=MIDDLE),
    Case([*SHARDS[:12], *(each + "S" for each in SHARDS[:3])], 10, MIDDLE),
]
