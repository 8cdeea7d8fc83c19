"""The edge cases show the mistakes that they are for, and keep within the domain asked for."""

import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import Phase, given, settings

from pytest_agentlab import strategies as edges

QUICK = settings(max_examples=30, derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    "mistake",
    [
        str.strip,
        str.lower,
        lambda text: text[:10_000],
        lambda text: text or "default",
        lambda text: text.replace("\r\n", "\n"),
        lambda text: text.replace("  ", " "),
        lambda text: "\n".join(text.split("\n")[-100:]),
        lambda text: text.encode("ascii", "ignore").decode(),
    ],
)
def test_some_text_shows_each_careless_change(mistake):
    assert any(mistake(text) != text for text in edges.texts())


def test_texts_hold_the_sample_and_keep_to_the_options():
    narrow = edges.texts("id", empty=False, spaces=False, longest=50)
    assert all("id" in text and text.split() == [text] for text in narrow)
    assert max(map(len, narrow)) == 50
    assert not any("\n" in text for text in edges.texts(lines=False))


def test_lookalikes_are_never_the_name():
    assert {"app.py.bak", "app.p", "APP.PY", "app.p_"} <= set(edges.lookalikes("app.py"))
    assert not {"_", ""} & set(edges.lookalikes("_"))


def test_numbers_straddle_each_limit_inside_the_domain():
    assert sorted(edges.numbers(5, low=0, high=9)) == [0, 1, 2, 4, 5, 6, 8, 9]
    seconds = edges.numbers(30.0)
    assert {type(number) for number in seconds} == {float}
    assert {0, -1, 29.999, 30.001} <= set(seconds)


def test_lists_and_histories_are_empty_repeated_and_long():
    assert all(case in edges.lists(int) for case in ([], [0, 1, 0], list(range(300))))
    assert edges.lists(int, empty=False, repeats=False, longest=2) == [[0], [0, 1]]
    found = ["".join(each) for each in edges.histories("ab", up_to=1, longest=3)]
    assert found == ["", "a", "b", "aaa", "abb", "baa", "bbb"]


def test_faults_rules_and_fields_are_combined_in_every_way():
    assert list(map("".join, edges.at_each_step("ab", "X", "Y"))) == ["Xab", "Yab", "aXb", "aYb"]
    assert list(map("".join, edges.overlaps("ab", "c", "d"))) == ["ac", "bc", "ad", "bd", "cd"]
    assert edges.incomplete({"a": 1}) == [{}, {"a": None}]
    assert edges.incomplete({"a": 1, "b": 2})[::2] == [{"b": 2}, {"a": None, "b": 2}, {}]


def test_errors_escape_a_narrow_handler_and_a_subclass_hides_its_base():
    assert any(type(error).__base__ is Exception and not str(error) for error in edges.errors())
    assert edges.deep_subclass(TimeoutError).__mro__.index(TimeoutError) == 5


def test_always_tries_every_value_in_order():
    seen = []

    @settings(QUICK, phases=[Phase.explicit])
    @edges.always(text="abc", history=[[], [1]])
    @given(text=edges.any_text(), history=edges.any_history([1]))
    def check(text, history):
        seen.append((text, history))

    check()
    assert seen == [("a", []), ("b", [1]), ("c", [])]
    with pytest.raises(ValueError, match="at least one value"):
        edges.always(text=[])


@QUICK
@given(text=edges.any_text("word", empty=False, spaces=False), history=edges.any_history("ab"))
def test_generated_inputs_keep_to_the_options(text, history):
    assert text.split() == [text]
    assert len(history) <= 40 and set(history) <= {"a", "b"}


def test_fixed_edges_do_not_import_hypothesis():
    code = "import sys, pytest_agentlab.strategies; sys.exit('hypothesis' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@dataclass
class Note:
    tags: set


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda data: data.update(logs=[]), "`logs` was added."),
        (lambda data: data.pop("count"), "`count` was removed."),
        (lambda data: data.update(count=True), "`count` was 1, and is now True."),
        (lambda data: data.update(notes=tuple(data["notes"])), "was a list, and is now a tuple"),
        (lambda data: data["notes"][0].tags.add(2), "`notes/0/tags` was {1}, and is now {1, 2}."),
    ],
)
def test_unchanged_names_the_place_that_changed(change, told):
    data = {"log": [], "count": 1, "notes": [Note({1})], "ratio": float("nan")}
    data["itself"] = [data]
    with edges.unchanged(data, but="log"):
        data["log"].append("allowed")
    with pytest.raises(AssertionError) as raised, edges.unchanged(data, but="log"):
        change(data)
    assert told in str(raised.value)


def test_unchanged_watches_a_folder_or_what_a_function_reads(tmp_path):
    backup = tmp_path / "app.py.bak"
    backup.write_text("mine")
    with edges.unchanged(tmp_path, but=["src/app.py"]):
        (tmp_path / "src").mkdir()
        (tmp_path / "src/app.py").write_text("new")
    with pytest.raises(AssertionError, match="It was 'mine'"), edges.unchanged(backup.read_text):
        backup.write_text("yours")
    with pytest.raises(AssertionError, match="removed"), edges.unchanged(tmp_path, but="app.py"):
        backup.unlink()
