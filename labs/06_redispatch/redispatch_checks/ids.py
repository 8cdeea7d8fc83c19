"""Cases for parse_task_id."""

from itertools import product
from typing import NamedTuple

from pytest_agentlab import expect, require


class Case(NamedTuple):
    task_id: str
    root_id: str
    retests: int
    development_id: str
    hint: str = ""


RULES = {
    "root_id": "Rule 1: root_id is the id without its leading RETEST- prefixes, and no less.",
    "retests": "Rule 1: retests counts the RETEST- prefixes at the very start, and no others.",
    "development_id": "Rule 2: development_id is root_id without one leading TEST-.",
}


def judge(lab, cases):
    for case in cases:
        got = lab.parse_task_id(case.task_id)
        require(isinstance(got, lab.ParsedId), "The result must be a ParsedId.", got=got)
        for field, rule in RULES.items():
            expect(getattr(got, field), getattr(case, field), rule, hint=case.hint)


LENGTH = "How many characters has `RETEST-`? removeprefix does the counting for you."
NESTED = [
    Case("DEV-A", "DEV-A", 0, "DEV-A"),
    Case("RETEST-DEV-A", "DEV-A", 1, "DEV-A", LENGTH),
    Case("RETEST-RETEST-X", "X", 2, "X", "Keep going for as long as the id starts with one."),
    Case("RETEST-" * 14 + "DEV-登录", "DEV-登录", 14, "DEV-登录"),
]

ONCE = "Drop TEST- once, only at the start of root_id, and only from development_id."
DEVELOPMENT = [
    Case("TEST-DEV-A", "TEST-DEV-A", 0, "DEV-A", ONCE),
    Case("RETEST-RETEST-TEST-DEV-A", "TEST-DEV-A", 2, "DEV-A", ONCE),
    Case("TEST-TEST-RUNNER", "TEST-TEST-RUNNER", 0, "TEST-RUNNER", ONCE),
    Case("RETEST-DEV-TEST-A", "DEV-TEST-A", 1, "DEV-TEST-A", ONCE),
    Case("TESTING-A", "TESTING-A", 0, "TESTING-A", "The hyphen is part of the prefix."),
    Case("test-a", "test-a", 0, "test-a", "Prefixes are in upper case."),
]

INSIDE = "count and replace look at the whole id. startswith looks only at its start."
LETTERS = "lstrip takes a set of characters, not a prefix, so it eats into the name."
LOOKALIKES = [
    Case("FIX-RETEST-0714-A", "FIX-RETEST-0714-A", 0, "FIX-RETEST-0714-A", INSIDE),
    Case("RETEST-FIX-RETEST-0714-A", "FIX-RETEST-0714-A", 1, "FIX-RETEST-0714-A", INSIDE),
    Case("TEST-RETEST-A", "TEST-RETEST-A", 0, "RETEST-A", "A RETEST- after TEST- is no prefix."),
    Case("RETEST-SETTER", "SETTER", 1, "SETTER", LETTERS),
    Case("TEST-SETUP", "TEST-SETUP", 0, "SETUP", LETTERS),
    Case("RETESTER-A", "RETESTER-A", 0, "RETESTER-A", "The hyphen is part of the prefix."),
    Case("RETEST-RETEST", "RETEST", 1, "RETEST", "The hyphen is part of the prefix."),
    Case(" RETEST-A ", " RETEST-A ", 0, " RETEST-A ", "Spaces are part of the name."),
    Case("retest-a", "retest-a", 0, "retest-a", "Prefixes are in upper case."),
]

COMBINED = [
    Case("RETEST-" * retests + test + name, test + name, retests, name)
    for retests, test, name in product(
        range(5), ["", "TEST-"], ["A", "REST-API", "E2E-TEST-", "RE-RETEST-B", "-7", "Dev_a b"]
    )
]
