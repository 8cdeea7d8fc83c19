"""The mutants that add what learners add, and where they are not made."""

import textwrap
from pathlib import Path

import pytest

from pytest_agentlab.authoring.additions import KEPT_CHARACTERS, KEPT_ITEMS
from pytest_agentlab.authoring.mutants import additions
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.strategies import histories, lists, texts

GIVEN = """\
Send = Callable[[str], Awaitable[str | None]]
class Note:
    text: str
    tags: tuple[str, ...]
    pair: tuple[str, str]
    tries: int = 3
"""
TIDIED = [".strip()", "[:10000]", '.split("\\n")[0]']


def made(parameters, body):
    marked = textwrap.indent(f"# BEGIN SOLUTION\n{body}\n# END SOLUTION\n", "    ")
    return additions(Solution.parse(Path("f.py"), f"{GIVEN}async def f({parameters}):\n{marked}"))


@pytest.mark.parametrize(
    ("parameters", "body", "expected"),
    [
        ("a: str, unused: str", "return a", [f"a = a{end} return a" for end in TIDIED]),
        ("key: str", "g(key)", ["key = key.strip() g(key)", "key = key.lower() g(key)"]),
        ("a=5, *, b=0, c=True", "g(a, b, c)", ["a = a or 5 g(a, b, c)"]),
        ("n: Note", "g(n.text, n.text)", [f"g(n.text{end}, n.text)" for end in TIDIED]),
        ("n: Note", "g(n.text.split())", [f"g(n.text{end}.split())" for end in TIDIED[1:]]),
        (
            "n: Note",
            "g(f'余额 {n.text}')",
            [f"g(f'余额 {{n.text{end}}}')" for end in [*TIDIED[:2], ".split(chr(10))[0]"]],
        ),
        ("n: Note", "g(n.tags)", ["g(n.tags[-100:])", "g(list(dict.fromkeys(n.tags)))"]),
        ("n: Note", "g(set(n.tags))", ["g(set(n.tags[-100:]))"]),
        ("n: Note", "g(n.tries)", ["g((n.tries or 3))"]),
        ("a: list[Note]", "for n in a:\n    g(n)", ["for n in a[-100:]:"]),
        ("a, b", "a.append(b)", ["a.append(b); del a[:-100]", "if b not in a: a.append(b)"]),
        ("a: float | None", "return a is None", ["return not a"]),
        ("s: Send", "if (r := await s('')) is not None:\n    g()", ["if (r := (await s(''))):"]),
        ("a", "g(getattr(a, 'b', None))", ["g(a.b)"]),
        ("a", "g(a.__mro__)", ["g(a.__mro__[:2])"]),
        ("", "with suppress(A, B):\n    g()", ["with suppress(A):", "with suppress(B):"]),
        (
            "",
            "try:\n    await g()\nexcept Exception:\n    h()",
            ["except (OSError, RuntimeError, ValueError):", "except BaseException:"],
        ),
        ("", "try:\n    g()\nfinally:\n    h()", ["except (OSError, TypeError): h(); raise else:"]),
        ("a, b", "if (a):\n    g()\nelif b:\n    h()", ["if b: h() elif (a): g()"]),
        ("a, b", "if a:\n    return 1\nif b:\n    return 2", ["if b: return 2 if a: return 1"]),
    ],
)
def test_each_addition_is_made_once(parameters, body, expected):
    assert sorted(mutant.key.new for mutant in made(parameters, body)) == sorted(expected)


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("a, b: int", "a = a.next\nreturn a.text, b"),
        ("n: Note", "return n.text == 'done', len(n.tags), g(n.pair)"),
        ("n: Note", "print(n.text)\ng(reason=f'{n.text}')\nraise Stop(n.text)"),
        ("n: Note | None", "return n is None"),
        ("a: int | None", "return a is not None and a > 5"),
        ("a: list[str]", "fill(a)"),
        ("a", "if a == 1:\n    return 1\nif a == 2:\n    return 2"),
        ("a, b", "if a:\n    return 1\nif b:\n    return 1"),
        ("a, b", "if a:\n    g()\nif b:\n    h()"),
    ],
)
def test_none_is_made_where_it_would_change_nothing_or_only_crash(parameters, body):
    assert made(parameters, body) == []


def test_the_edges_are_longer_than_what_an_addition_keeps():
    assert max(map(len, texts())) > KEPT_CHARACTERS
    assert max(map(len, lists(str))) > KEPT_ITEMS
    assert max(map(len, histories("ab"))) > KEPT_ITEMS
