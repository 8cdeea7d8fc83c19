"""Which mutants a solution has, which tasks judge them, and how they are recorded."""

import textwrap
from pathlib import Path

import pytest

from pytest_agentlab.authoring.mutants import mutants, read_equivalents
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.authoring.tasks import Tasks
from pytest_agentlab.basics.errors import InputError

GIVEN = "class Light(Enum):\n    RED = 1\n    GREEN = 2\n"


def solution(body, given=GIVEN, signature="f(a, b)"):
    marked = textwrap.indent(f"# BEGIN SOLUTION\n{body}\n# END SOLUTION\n", "    ")
    return Solution.parse(Path("f.py"), f"{given}async def {signature}:\n{marked}")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return a < 3", ["return a <= 3", "return a < 2", "return a < 4"]),
        ("return a and not b", ["return True and not b", "return a and True"]),
        ("return a is None", ["return a is not None"]),
        ("return (a) * (b)", ["return (a) / (b)"]),
        ("return min(a, b.lower())", ["return a", "return b.lower()", "return min(a, b)"]),
        ("return a in (A, B)", ["return a not in (A, B)", "return a in (A,)", "return a in (B,)"]),
        ("return ['余额 不足', b]", ["return [b]", "return ['余额 不足', ]"]),
        ("return a['key']", ["return a['XXkey']"]),
        ("return Light.RED", ["return Light.GREEN"]),
        ("return g(a, cwd=b)", ["return g(a, )"]),
        ("await a.close()", ["pass"]),
        ("c = a\na = b", ["pass"]),
        ("if a == b:\n    raise Stop('too', 2)", ["if True:", "if False:"]),
        ("try:\n    return a\nexcept OSError:\n    pass", ["pass", "except ():"]),
        (
            "return r'[a-z_]{2,}'",
            [f"return r'{p}'" for p in ("[_]{2,}", "[a-z]{2,}", "[a-z_]{1,}", "[a-z_]{3,}")],
        ),
        (
            "return r'(?<!x)(no|yes)'",
            [f"return r'{p}'" for p in ("(no|yes)", "(?<!x)(yes)", "(?<!x)(no)")],
        ),
        ("print('tried', 1)\nreturn 'Some plain words.' + f'{a + 1}'", []),
        ("return [a, a]", ["return [a]"]),
    ],
)
def test_each_slip_is_made_once_and_only_in_the_marked_part(body, expected):
    assert sorted(mutant.key.new for mutant in mutants(solution(body))) == sorted(expected)


def test_a_record_outlives_edits_elsewhere_and_tells_twins_apart(tmp_path):
    body = "if a:\n    return a['it\\'s'] or \"\\\\\"\nif b:\n    return True\nreturn True"
    found = mutants(solution(body))
    assert [m.key.nth for m in found if m.key.new == "return False"] == [1, 2]
    records = "\n".join(m.key.record().replace('why = ""', 'why = "Open."') for m in found)
    (tmp_path / "equivalent.toml").write_text(records, encoding="utf-8-sig")
    moved = mutants(solution("c = b\n" + body, given="import os\n\n" + GIVEN))
    assert read_equivalents(tmp_path / "equivalent.toml") == {mutant.key for mutant in moved}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[mutant]]\nin = 'f'\nold = 'a'\nnew = 'b'\nwhy = ' '", "needs a `why`"),
        ("[[mutant]]\nin = 'f'", "record 1 needs `in`, `old`, `new` and `why`"),
        ("[[mutant]]\nin = 'f'\nold = 'a'\nnew = [1]\nwhy = 'Open.'", "bad `new`"),
        ("[mutant]\nin = 'f'", "must start with [[mutant]]"),
        ("[[mutant]]\nin = f", "line 2"),
    ],
)
def test_a_bad_record_is_an_error_that_names_the_cause(tmp_path, text, cause):
    (tmp_path / "equivalent.toml").write_text(text)
    with pytest.raises(InputError, match="equivalent.toml") as raised:
        read_equivalents(tmp_path / "equivalent.toml")
    assert cause in str(raised.value)


def test_a_helper_is_judged_by_the_tasks_that_reach_it():
    given = "LIMIT = 1\ndef helper(): return LIMIT\ndef g(): return helper()\n"
    given += "class Box:\n    def open(self): return self._lid()\n    def _lid(self): pass\n"
    tasks = Tasks(solution("return g()", given), ["f", "g", "open"])
    assert tasks.judges("LIMIT") == ["f", "g"]
    assert tasks.judges("g") == ["g"]
    assert tasks.judges("Box._lid") == ["open"]
    assert Tasks(tasks.solution, ["g", "ends", "is_quiet"]).judges("f") == ["ends", "is_quiet"]


@pytest.mark.parametrize(
    ("signature", "body", "expected"),
    [
        ("f(self, a) -> bool", "return a > 1", ["True", "False", "a"]),
        ("f(a) -> Light | None", "return g(a)", ["Light.RED", "Light.GREEN", "a"]),
        ("f(a: int, b: list[str]) -> list[str]", "return b * a", ["[]", "a", "b"]),
        ("f(a) -> Plan", "if a:\n    return dict(go=7)\nreturn dict(go=a)", ["dict(go=7)", "a"]),
    ],
)
def test_lazy_answers_are_pass_constants_and_the_input(signature, body, expected):
    answers = Tasks(solution(body, signature=signature), ["f"]).lazy_answers("f")
    assert list(answers) == ["pass", "return None", *(f"return {value}" for value in expected)]
    assert all(source.endswith(f":\n    {lazy}\n") for lazy, source in answers.items())
