"""Charts, and the pictures that labs make of them."""

import time

import pytest
import toy
from notebook_kit import LABS, solution_of

from pytest_agentlab import Clock, Overloaded, Script
from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.processes import client
from pytest_agentlab.reports import pictures, plots


def picture(lab, name, source):
    with client.open_grader(lab) as grader:
        return grader.picture(name, Answer.from_text("a", source))


def drawn(chart):
    axes = pytest.importorskip("matplotlib.figure").Figure().add_subplot()
    plots.from_json(plots.to_json(chart)).draw(axes)
    return axes


def test_a_timeline_becomes_calls_and_waits():
    with Clock() as clock:
        call = Script(Overloaded(), "done")
        with pytest.raises(Overloaded):
            call()
        time.sleep(2)
        call()
    row = plots.marks(clock.timeline)
    assert row == [(0, "failed call", 0), (0, "wait", 2), (2, "call that worked", 0)]
    axes = drawn(plots.Timelines("", {"run": row}))
    assert [label.get_text() for label in axes.get_yticklabels()] == ["run\n2 calls"]


def test_values_outside_the_band_are_set_apart():
    axes = drawn(plots.Band("", "x", "y", [1], [8], [12], [[8, 12, 13]]))
    found = {dots.get_label(): list(dots.get_offsets()[:, 1]) for dots in axes.collections}
    assert found == {"yours": [8, 12], "yours, outside": [13]}


def test_events_are_counted_by_step():
    axes = drawn(plots.Counts("", "calls", 0.5, {"a": [0.1, 0.4, 2.0]}))
    assert [(bar.get_x(), bar.get_height()) for bar in axes.patches] == [(0, 2), (2, 1)]


@pytest.mark.parametrize("value", [None, "2", float("nan"), float("inf"), 10**400])
def test_what_no_axis_can_show_is_refused(value):
    with pytest.raises(ValueError, match="not a number that can be drawn"):
        plots.to_json(plots.Band("", "x", "y", [1], [8], [12], [[value]]))


@pytest.mark.parametrize(
    ("body", "said"), [("while True: pass", "timed out"), ("os._exit(1)", "ended its process")]
)
def test_a_picture_that_never_ends_or_dies_says_so(tmp_path, monkeypatch, body, said):
    lab = toy.write_lab(tmp_path)
    (lab.folder / "pictures.py").write_text("def one(lab, clock):\n    lab.double(1)")
    monkeypatch.setattr(client, "PICTURE", 0.3 if "time" in said else 30)
    with pytest.raises(pictures.NoPicture, match=said):
        picture(lab, "one", toy.answer("import os", double=body))


def test_a_picture_runs_the_answer_without_the_users_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "dummy")
    lab = toy.write_lab(tmp_path)
    (lab.folder / "pictures.py").write_text("def one(lab, clock):\n    lab.double(1)")
    with pytest.raises(pictures.NoPicture, match="KeyError: 'SOME_API_KEY'"):
        picture(lab, "one", toy.answer("import os", double="os.environ['SOME_API_KEY']"))


def test_jitter_gets_the_herd_served_sooner():
    lab = LABS[0]
    chart = picture(lab, "herd", solution_of(lab))
    together, spread = chart.series.values()
    assert max(spread) < max(together) / 2
