"""Cases for parse_task_id. Each id is put together from its parts, so the answer is known."""

from itertools import product
from typing import NamedTuple

from pytest_agentlab import expect, require, same
from pytest_agentlab.strategies import lookalikes
from redispatch_checks.names import QUOTED, awkward


class Case(NamedTuple):
    retests: int
    development_id: str
    test: str = ""  # "TEST-", if the root id starts with it

    @property
    def root_id(self):
        return self.test + self.development_id

    @property
    def task_id(self):
        return "RETEST-" * self.retests + self.root_id


RULES = {
    "root_id": "Rule 1: root_id is the id without its leading RETEST- prefixes, and no less.",
    "retests": "Rule 1: retests counts the RETEST- prefixes at the very start, and no others.",
    "development_id": "Rule 2: development_id is root_id without one leading TEST-.",
}


def judge(lab, cases, fields=tuple(RULES)):
    for case in cases:
        got = lab.parse_task_id(case.task_id)
        require(isinstance(got, lab.ParsedId), "The result must be a ParsedId.", got=got)
        for field in fields:
            found, wanted = getattr(got, field), getattr(case, field)
            if not same(found, wanted):
                expect(found, wanted, RULES[field], hint=_hint(case, found, wanted))


def _hint(case, found, wanted):
    """The advice for a well-known mistake, if that mistake gives just this result."""
    task_id = case.task_id
    if type(wanted) is int:
        if found == task_id.count("RETEST-"):
            return "A RETEST- inside the name was counted too. startswith looks only at the start."
        return ""
    mistakes = [
        (wanted.strip(), "White space is part of the name."),
        (wanted.partition("\n")[0], "An id may hold a line break, which `.` does not match."),
        (task_id.removeprefix("RETEST-"), "Is every prefix taken off, and not only the first?"),
        (task_id.replace("RETEST-", ""), "A RETEST- inside the name was removed too."),
        (case.development_id, "Only development_id loses the TEST-. root_id keeps it."),
        (task_id[8:], "One character too many is gone. How many has `RETEST-`?"),
        (task_id.lstrip("REST-"), LETTERS),
        (case.root_id.lstrip("TES-"), LETTERS),
    ]
    return next((hint for result, hint in mistakes if found == result), "")


LETTERS = "Letters of the name are gone too. lstrip does that: it takes a set of characters."
NESTED = [Case(0, "DEV-A"), Case(1, "DEV-A"), Case(2, "X"), Case(3, "DEV-A"), Case(4, "DEV-B")]

DEVELOPMENT = [
    Case(0, "DEV-A", "TEST-"),
    Case(2, "DEV-A", "TEST-"),
    Case(1, "DEV-A"),
    Case(0, "TEST-LOGIN", "TEST-"),
    Case(1, "DEV-TEST-A"),
    Case(0, "DEV-TEST-A", "TEST-"),
]

_NEARLY = ["FIX-RETEST-0714-A", "SETTER", "REST-API", "RETESTER-A", "RETEST", "TESTING-A", "TEST"]
_NEARLY += ["E2E-TEST-", "A-RETEST-", "RE-RETEST-B", "RERETEST-A", "-7"]
_NEARLY += ["Retest-A", "Test-A", "RETEST\N{EN DASH}A", "ＲＥＴＥＳＴ-A", "\ufeffRETEST-A"]
_NEARLY += [
    other + "A"
    for prefix in ("RETEST-", "TEST-")
    for other in lookalikes(prefix)
    if not other.startswith(prefix)
]
LOOKALIKES = [
    *(Case(*parts) for parts in product([0, 1, 2], _NEARLY, ["", "TEST-"])),
    Case(0, "RETEST-A", "TEST-"),
    Case(2, "RETEST-TEST-A", "TEST-"),
]

_ANY = [*awkward("DEV-A"), *QUOTED, "A\nRETEST-B", "A\nTEST-B"]
ANY_NAME = [Case(*parts) for parts in product([0, 2], _ANY, ["", "TEST-"])]
ANY_NAME += [Case(retests, "DEV-A", "TEST-") for retests in (5, 14, 300)]
