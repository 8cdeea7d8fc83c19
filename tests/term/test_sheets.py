"""Overrides, marks, deadlines and the roster, as staff type them."""

import subprocess
import sys

import pytest
from school import agentlab, workbook, write
from term_kit import hand_in, rows_of

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.reports.grades import Override
from pytest_agentlab.term.deadlines import read_time
from pytest_agentlab.term.roster import read_roster

DUE = {"due": "2026-03-01T23:59:00", "penalty": "10%/day"}
MARKS = "student,item,points,comment,private_note\n"


@pytest.fixture
def out(tmp_path):
    hand_in(tmp_path / "out", "student01", passed=False)
    hand_in(tmp_path / "out", "student02")
    return tmp_path / "out"


@pytest.mark.parametrize(("encoding", "mark"), [("utf-8-sig", ","), ("gbk", ";"), ("utf-16", "\t")])
def test_overrides_are_read_as_excel_saves_them(out, encoding, mark):
    hand_in(out, "张三"), hand_in(out, "007001")
    text = 'Student|Score|Reason\r\n张三|"87,5"|申诉成功\r\n7001|60.00|"late, excused"\r\n'
    write(out, {"overrides.csv": text.replace("|", mark).encode(encoding)})
    rows = rows_of(out)
    assert rows["张三"].override == Override(87.5, "申诉成功")
    assert rows["007001"].override == Override(60, "late, excused")


@pytest.mark.parametrize(
    ("sheet", "lines", "cause"),
    [
        ("overrides", "studnet01,5,x", "line 2: no student is called 'studnet01'; did you mean"),
        ("overrides", "student01,,x", "not a number"),
        ("overrides", "student01,nan,x", "not a number"),
        ("overrides", "student01,-1,x", "not a number"),
        ("overrides", "student01,850,x", "above the maximum, 100"),
        ("overrides", "student01,87,5,x", "a comma has split a cell"),
        ("overrides", 'student01,"1,000",x', "may be in thousands"),
        ("overrides", "student01,5,x\nStudent01,6,y", "line 3: student01 already has another"),
        ("overrides", 'student01,5,"x\nstudent02,6,y', "line 2: a quotation mark"),
        ("marks", "student01,dubble,5", "no item 'dubble'; use double, wait"),
        ("marks", "student01,double,2,5,fine", "a comma has split a cell"),
        ("marks", "student01,double,1\nstudent01,double,2", "line 3: student01 already has"),
        ("deadlines", "student01,03/04/2026", "line 2: '03/04/2026' is not a clear time"),
    ],
)
def test_a_row_that_cannot_be_applied_is_an_error(out, sheet, lines, cause):
    path = out / f"{sheet}.csv"
    path.write_bytes(path.read_bytes() + lines.encode())
    with pytest.raises(InputError, match=cause):
        rows_of(out)


def test_marks_add_up_and_only_comments_reach_the_student(out):
    rows = hand_in(out, "student03", settings={"hand_marked": {"style": 10}})
    assert (rows["student01"].status, rows["student01"].held) == ("review", True)
    lines = "student01,style,7.5,Tidy.,SECRET\nstudent01,double,+5,,\nstudent01,,-2,See me.,\n"
    write(out, {"marks.csv": MARKS + lines})
    row = rows_of(out)["student01"]
    assert (row.score, row.max_score, row.checks_score, row.status) == (70.5, 110, 60, "graded")
    files = "".join(path.read_text() for path in (out / "students/student01").iterdir())
    assert ["Tidy." in files, "See me." in files, "SECRET" in files] == [True, True, False]


@pytest.mark.parametrize("change", ["attempt", "maximum"])
def test_what_was_given_for_another_attempt_or_maximum_waits_to_be_confirmed(out, change):
    write(out, {"overrides.csv": "student,score,reason\nstudent01,70,appeal\n"})
    assert rows_of(out)["student01"].status == "graded"
    if change == "attempt":
        row = hand_in(out, "student01")["student01"]
    else:
        row = hand_in(out, "student02", settings={"hand_marked": {"style": 5}})["student01"]
    assert (row.status, row.held, change in row.reason) == ("review", True, True)
    write(out.parent, {"book.csv": "Student,ID,Lab (1)\nstudent01,1,\n"})
    said = agentlab(out.parent, "export", "canvas", "out", "book.csv", "--out=up.csv").output
    assert "Wrote 0 grades" in said and "until staff have looked:\n  - student01" in said
    assert "Confirmed 1 row." in agentlab(out.parent, "confirm", "out", "student01").output
    assert (rows_of(out)["student01"].status, rows_of(out)["student01"].score) == ("graded", 70)


@pytest.mark.parametrize(
    ("facts", "penalty", "typed", "expected"),
    [
        ({"time": "2026-03-01T23:59:40"}, "10%/day", "", (False, 100, False)),
        ({"time": "2026-03-02T00:00:00"}, "10%/day", "", (True, 90, False)),
        ({"time": "2026-03-03T00:01:00"}, "10%/day", "", (True, 80, False)),
        ({"time": "2026-03-03T00:01:00"}, "", "", (True, 100, False)),
        ({"time": "2026-03-02T02:00:00"}, "2/hour", "", (True, 94, False)),
        ({"time": "2026-05-01T00:00:00"}, "10%/day", "", (True, 0, False)),
        ({"time": "2026-03-03T00:01:00"}, "10%/day", "2026-03-03,", (False, 100, False)),
        ({"late": True}, "20%", "", (True, 80, False)),
        ({"late": True}, "10%/day", "", (True, 100, True)),
        ({"late": True}, "20%", "2026-03-03,", (True, 100, True)),
        ({"late": True}, "10%/day", ",2026/3/2 08:00", (True, 90, False)),
    ],
)
def test_lateness(tmp_path, facts, penalty, typed, expected):
    write(tmp_path, {"deadlines.csv": f"student,due,handed_in,reason\nann,{typed}\n"})
    row = hand_in(tmp_path, "ann", settings=DUE | {"penalty": penalty}, **facts)["ann"]
    assert (row.late, row.score, row.held, row.checks_score) == (*expected, 100)


@pytest.mark.parametrize(
    "text", ["2026-03-01", "2026/3/1 23:59", "2026年3月1日 23:59", "Sunday, 1 March 2026, 11:59 PM"]
)
def test_times_as_people_and_moodle_write_them(text):
    assert read_time(text) == "2026-03-01T23:59:00"


@pytest.mark.parametrize("text", ["2026-03-01 5pm", "2026年3月1日 17：00"])
def test_an_hour_is_kept_however_it_is_written(text):
    assert read_time(text) == "2026-03-01T17:00:00"


@pytest.mark.parametrize("text", ["2026-03", "March 2026", "3/1/2026"])
def test_a_time_with_no_clear_day_is_refused(text):
    with pytest.raises(InputError, match="not a clear time"):
        read_time(text)


def test_a_roster_names_students_joins_groups_and_shows_who_is_missing(tmp_path):
    people = ["Student One,1001,", "王伟,1002,", "王伟,1003,", "A Red,1004,R&D", "B Red,1005,R&D"]
    write(tmp_path, {"roster.csv": "\n".join(["name,id,group", *people, "No Show,1006,"])})
    hand_in(tmp_path, "onestudent_7", lms_id="canvas:7")
    hand_in(tmp_path, "王伟_8", lms_id="canvas:8")
    hand_in(tmp_path, "1003", passed=False)
    hand_in(tmp_path, "1004")
    write(tmp_path, {"marks.csv": MARKS + "R&D,,5\n1005,,-5"})
    rows = hand_in(tmp_path, "RD_3", passed=False, lms_id="moodle:3")
    assert {name: (row.score, row.status) for name, row in rows.items()} == {
        "Student One_1001": (100, "graded"),
        "王伟_1002": (None, "not_graded"),
        "王伟_1003": (60, "graded"),
        "王伟_8": (100, "review"),  # either of two, so neither
        "A Red_1004": (65, "graded"),
        "B Red_1005": (55, "graded"),
        "No Show_1006": (None, "not_graded"),
    }


def test_two_accounts_are_not_merged_because_the_roster_has_their_name_once(tmp_path):
    write(tmp_path, {"roster.csv": "name,id\n王伟,1002\n"})
    hand_in(tmp_path, "王伟_8", lms_id="canvas:8")
    assert len(hand_in(tmp_path, "王伟_9", lms_id="canvas:9")) == 3


def test_a_nul_in_a_roster_does_not_reach_a_name(tmp_path):
    write(tmp_path, {"roster.csv": "name,id\nStudent\0 One,1001\n\0\0"})
    assert list(hand_in(tmp_path, "1001")) == ["Student One_1001"]


def test_a_roster_may_be_a_workbook(tmp_path):
    write(tmp_path, {"r.xlsx": workbook([["Class A"], [], ["学号", "姓名"], [20230001.0, "张三"]])})
    assert [person.student for person in read_roster(tmp_path / "r.xlsx")] == ["张三_20230001"]


def test_what_is_typed_into_grades_csv_is_neither_lost_nor_exported(out):
    typed = (out / "grades.csv").read_text("utf-8-sig").replace("student01,60", "student01,750")
    write(out, {"grades.csv": typed, "../book.csv": "Student,ID,Lab (1)\nstudent01,1,\n"})
    done = agentlab(out.parent, "export", "canvas", "out", "book.csv", "--out=up.csv")
    assert (done.exit_code, "student01 that was typed in" in done.output) == (1, True)
    assert "kept as grades-edited-1.csv" in agentlab(out.parent, "confirm", "out", "--all").output
    assert (out / "grades-edited-1.csv").read_text() == typed


def test_a_removed_attempt_stops_counting_and_can_be_brought_back(out):
    hand_in(out, "student01")
    assert "student01: 60" in agentlab(out, "remove", ".", "student01", "--attempt=2").output
    agentlab(out, "remove", ".", "student02")
    assert (list(rows_of(out)), (out / "students/student02").exists()) == (["student01"], False)
    assert "student02: 100" in agentlab(out, "remove", ".", "student02", "--undo").output


@pytest.mark.skipif(sys.platform != "linux", reason="file names are UTF-8 in every locale")
def test_a_locale_that_cannot_spell_a_name_is_not_taken_for_damage(tmp_path):
    hand_in(tmp_path, "王伟")
    hand_in(tmp_path, "x")
    command = [sys.executable, "-X", "utf8=0", "-m", "pytest_agentlab", "remove", tmp_path, "x"]
    done = subprocess.run(command, env={"LC_ALL": "C"}, capture_output=True, text=True)
    assert "cannot spell" in done.stderr and "Traceback" not in done.stderr
