"""Charts, and the pictures that labs make of them."""

import time
from collections import defaultdict
from xml.etree import ElementTree

import pytest
import toy
from notebook_kit import LABS, solution_of

from pytest_agentlab import Clock, Overloaded, Script
from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.authoring.build import lab_files
from pytest_agentlab.authoring.new import new_lab
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.processes import client
from pytest_agentlab.reports import pictures, plots
from pytest_agentlab.reports.svg import svg

PICTURES = """
from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Counts

@picture("clamp")
def values(lab, clock):
    return Counts(f"Clamped to {lab.clamp(9, 0, 5)}", "values", 1, {})

@picture("clamp")
def unlinked(lab, clock):
    return Counts("", "values", 1, {})
"""


def picture(lab, name, source):
    with client.open_grader(lab) as grader:
        return grader.picture(name, Answer.from_text("a", source))


def drawn(chart):
    """The drawing's elements, by tag."""
    found = defaultdict(list)
    for element in ElementTree.fromstring(svg(plots.from_json(plots.to_json(chart)))):
        found[element.tag.partition("}")[2]].append(element)
    return found


def words(chart):
    return [text.text for text in drawn(chart)["text"]]


def test_a_timeline_becomes_calls_and_waits():
    with Clock() as clock:
        call = Script(Overloaded(), "done")
        with pytest.raises(Overloaded):
            call()
        time.sleep(2)
        call()
    row = plots.marks(clock.timeline)
    assert row == [(0, "failed call", 0), (0, "wait", 2), (2, "call that worked", 0)]
    assert {"run", "2 calls", "2.0 s"} <= set(words(plots.Timelines("", {"run": row})))


def test_values_outside_the_band_are_set_apart():
    assert "yours, outside" not in words(plots.Band("", "x", "y", [1], [8], [12], [[8, 12]]))
    chart = plots.Band("", "x", "y", [1], [8], [12], [[8, 12, 13]])
    assert "yours, outside" in words(chart)
    assert len(drawn(chart)["circle"]) == 2 + 1  # one is in the legend


def test_a_span_is_labelled_where_the_label_fits():
    row = [(0, 99, "long", "work"), (99, 100, "too short", "bad")]
    shown = words(plots.Spans("", {"name\nnote": row}))
    assert {"name", "note", "long"} <= set(shown)
    assert "too short" not in shown


def test_events_are_counted_by_step():
    boxes = drawn(plots.Counts("", "calls", 0.5, {"a": [0.1, 0.4, 2.0]}))["rect"]
    first, second = (box for box in boxes if box.get("opacity") == "0.8")
    assert float(first.get("height")) == 2 * float(second.get("height"))
    assert float(second.get("x")) - float(first.get("x")) == pytest.approx(
        4 * float(first.get("width")), abs=0.5
    )


@pytest.mark.parametrize(
    "chart",
    [
        plots.Timelines("<b>&\0", {}),
        plots.Timelines("<b>&\0", {"<i>": [(0, "failed call", 0)]}),
        plots.Band("<b>&\0", "", "", [], [], [], []),
        plots.Band("<b>&\0", "", "", [1], [8], [12], [[-5, 1e99]]),
        plots.Counts("<b>&\0", "", 1, {"none": []}),
        plots.Spans("<b>&\0", {}),
        plots.Spans("<b>&\0", {"<i>": [(0, 0, "<u>", "other")], "none": []}),
    ],
)
def test_empty_and_extreme_charts_are_drawn_and_their_text_stays_text(chart):
    assert words(chart)[0] == "<b>& "


def test_build_draws_the_pictures_that_a_handout_links(tmp_path):
    lab = new_lab(tmp_path, "01_clamp")
    (lab.folder / "pictures.py").write_text(PICTURES)
    with (lab.folder / "README.md").open("a") as handout:
        handout.write("\n![Clamped values](images/values.svg)\n")
    images = [file for file in lab_files(Lab(lab.folder)) if file.path.suffix == ".svg"]
    assert [file.path for file in images] == [lab.folder / "images/values.svg"]
    assert "<title>Clamped to 5</title>" in images[0].text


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
    monkeypatch.setattr("pytest_agentlab.processes.pictures.PICTURE", 0.3 if "time" in said else 30)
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
