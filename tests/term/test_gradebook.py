"""grades.csv, overrides, and filling in Canvas's and Moodle's own files."""

import csv
import io

import pytest
from school import agentlab, rows, workbook, write

from pytest_agentlab.reports.grades import Mark, StudentRow
from pytest_agentlab.term import publish
from pytest_agentlab.term.sheets import read_grades, write_grades

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Lab 1 (88),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"One, Student",101,007001,s01@example.edu,甲班,4.50,,90
"张, 三",102,007002,s02@example.edu,甲班,,3.50,
"Three, Student",103,007003,s03@example.edu,甲班,,6.00,
"Four, Student",104,007004,s04@example.edu,甲班,,EX,
"Four, Student",105,007005,s05@example.edu,甲班,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,\
Last modified (grade),Feedback comments
Participant 11,Student One,s01@example.edu,Submitted,Red,,100.00,Yes,-,
Participant 12,张 三,s02@example.edu,Submitted,Blue,,100.00,Yes,-,"Good, but
late"
Participant 13,Student Three,s03@example.edu,No submission,Blue,,100.00,Yes,-,
"""
SAVED = {
    "plain": lambda text: text.encode(),
    "mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "GBK": lambda text: text.encode("gbk"),
    "UTF-16 with tabs": lambda text: _delimited(text, "\t").encode("utf-16"),
    "semicolons": lambda text: _delimited(text, ";").replace(".00", ",00").encode(),
    "title and blank rows": lambda text: f"Week 1,,\n\n{text},,,\n\n".encode(),
    "Excel": lambda text: workbook(csv.reader(io.StringIO(text))),
    "sep line": lambda text: f"sep=;\n{_delimited(text, ';')}".encode(),
}
saved_any_way = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)


def _delimited(text, delimiter):
    parts = text.split('"')
    parts[::2] = [part.replace(",", delimiter) for part in parts[::2]]
    return '"'.join(parts)


def row(student, score, lms_id="", status="graded", late=False, **more):
    status = "not_graded" if score is None else status
    return StudentRow(student, score, 100, status, late, lms_id, **more)


@pytest.fixture
def export(tmp_path, monkeypatch):
    def export(lms, book, graded, *options):
        monkeypatch.setattr(publish, "current_rows", lambda _: graded)
        write(tmp_path, {"book.csv": book, "results/class.json": '{"schema": 2}'})
        done = agentlab(tmp_path, "export", lms, "results", "book.csv", "--out=up.csv", *options)
        return done.output, rows(tmp_path / "up.csv") if done.exit_code == 0 else None

    return export


@saved_any_way
def test_canvas_gets_only_this_assignments_new_grades(export, save):
    graded = [
        row("onestudent_101", 87.5, "canvas:101", late=True),
        row("张三_102", 0, "canvas:102", "review"),
        row("threestudent_103", None, "canvas:103"),
        row("fourstudent_104", 50, "canvas:104"),
        row("visitor_999", 70, "canvas:999"),
    ]
    said, filled = export("canvas", save(CANVAS), graded, "--column", "lab 1")
    assert list(filled[0]) == [*CANVAS.split(",")[:5], "Lab 1 (88)"]
    assert [(r["Student"], r["SIS User ID"], r["Lab 1 (88)"]) for r in filled[1:]] == [
        ("One, Student", "007001", "8.75"),
        ("张, 三", "007002", "0"),
    ]
    for heading, name in {
        "Scaled": "from 100 to 10 points",
        "Late (nothing was deducted)": "onestudent_101",
        "Replaced an earlier grade": "张三_102: 3.50 -> 0",
        "flagged for review": "张三_102",
        "Not graded, so left as they were": "threestudent_103",
        "Excused, so left as they were": "fourstudent_104",
        "Did not match any single row": "visitor_999",
        "no matching submission": "Four, Student",
    }.items():
        assert f"{heading}:\n  - {name}\n" in said


def test_canvas_scales_in_any_language_and_says_when_it_cannot(export):
    graded, options = [row("onestudent_101", 50, "canvas:101")], ("--column", "88")
    _, filled = export("canvas", CANVAS.replace("Points Possible", "满分"), graded, *options)
    assert filled[1]["Lab 1 (88)"] == "5"
    said, filled = export("canvas", CANVAS.replace("10.00", ""), graded, *options)
    assert (filled[1]["Lab 1 (88)"], "gives no maximum" in said) == ("50", True)


def test_folders_match_by_number_login_or_name_but_never_by_a_guess(export):
    names = ["7001", "S02", "student_three", "Student Four", "s05", "007005"]
    graded = [row(name, 10 * score) for score, name in enumerate(names, 1)]
    said, filled = export("canvas", CANVAS, graded, "--column", "88")
    assert {r["ID"]: r["Lab 1 (88)"] for r in filled[1:]} == {"101": "1", "102": "2", "103": "3"}
    assert "single row:\n  - Student Four\n  - s05\n  - 007005\n" in said


@saved_any_way
def test_moodle_keeps_the_worksheet_and_gains_the_grades(export, save):
    graded = [row("Student One_11", 87.5, "moodle:11"), row("张 三_12", None, "moodle:12")]
    _, filled = export("moodle", save(MOODLE), graded)
    assert [r["Grade"] for r in filled] == ["87.5", "", ""]
    assert [r["Maximum Grade"].replace(",", ".") for r in filled] == ["100.00"] * 3
    assert filled[1]["Full name"] == "张 三"
    assert filled[1]["Feedback comments"] == "Good, but\nlate"
    assert filled[0]["Last modified (grade)"] == "-"


def test_a_translated_worksheet_is_filled_too(export):
    header = "识别码,全名,邮箱,状态,小组,得分,最高分,可改,最后修改,评语\n"
    book = header + MOODLE.partition("\n")[2].replace("Participant ", "参与者")
    _, filled = export("moodle", book, [row("张 三_12", 90, "moodle:12")])
    assert [r["得分"] for r in filled] == ["", "90", ""]


def test_a_teams_id_is_not_taken_for_a_participants(export):
    _, filled = export("moodle", MOODLE, [row("Blue_11", 60, "moodle:11")])
    assert [r["Grade"] for r in filled] == ["", "60", "60"]


def test_blind_marking_matches_by_id(export):
    book = (
        "Identifier,Status,Grade,Maximum Grade,Last modified (grade)\nParticipant 11,Done,,20,-\n"
    )
    _, filled = export("moodle", book, [row("Participant_11", 60, "moodle:11")])
    assert filled[0]["Grade"] == "12"


@pytest.mark.parametrize(
    ("lms", "book", "options", "cause"),
    [
        ("canvas", CANVAS, [], "--column: Quiz (7); Lab 1 (88)"),
        ("canvas", MOODLE, [], "is not a Canvas gradebook"),
        ("canvas", b"PK\x03\x04", [], "save it as CSV"),
        ("moodle", CANVAS, [], "is not a Moodle grading worksheet"),
        ("moodle", MOODLE.replace("Participant 1", "Participant 9"), [], "this assignment's file?"),
        ("moodle", MOODLE, ["--out=book.csv"], "would overwrite"),
    ],
    ids=["two assignments", "not canvas", "workbook", "not moodle", "other ids", "same file"],
)
def test_a_file_that_cannot_be_filled_is_an_error(export, lms, book, options, cause):
    said, filled = export(lms, book, [row("Student One_11", 1, "moodle:11")], *options)
    assert filled is None
    assert cause in said


def test_moodle_gets_back_what_it_gave_with_our_comments_after_the_teachers(export):
    book = MOODLE.replace("Red,,100.00,Yes,-,", "Red,,100.00,Yes,-,good; - no tests")
    book = book.replace("Blue,,100.00,Yes,-,\n", "Blue,,100.00,Yes,-, =1;'=2 \n")
    graded = [row("Student One_11", 80, "moodle:11", marks=[Mark("style", 4, 5, "a < b")])]
    for _ in range(2):  # a second export replaces our comment, and does not add another
        said, filled = export("moodle", book, graded)
        ours = '<div class="agentlab"><p>style: (4 / 5) a &lt; b</p></div>'
        assert [r["Feedback comments"] for r in filled[::2]] == [
            f"good; - no tests{ours}",
            " =1;'=2 ",
        ]
        text = io.StringIO()
        csv.writer(text).writerows([filled[0], *(r.values() for r in filled)])
        book = text.getvalue()
    assert 'tick "Allow updating records' in said


def test_moodles_odd_groups_locked_rows_and_lateness(export):
    book = MOODLE.replace("Blue", "R&D").replace(
        "Submitted,Red,,100.00,Yes", "Submitted,Red,,100.00,No"
    )
    book = book.replace("Submitted,R&D", "Submitted for grading - 2 days late,R&D")
    for name in ("RD_7", "Ramp;D_7"):
        graded = [row(name, 60, "moodle:7"), row("Student One_11", 80, "moodle:11")]
        said, filled = export("moodle", book, graded)
        assert [r["Grade"] for r in filled] == ["", "60", "60"]
    assert "Wrote 2 grades" in said
    assert "Locked, so left as they were:\n  - Student One_11" in said
    assert "Late (nothing was deducted):\n  - Ramp;D_7\n\n" in said


def test_anonymous_canvas_work_has_no_way_in_by_csv(export):
    said, filled = export("canvas", CANVAS, [row("anon_x7", 5, "canvas:anonymous")], "--column=88")
    assert (filled, "Canvas takes no CSV" in said) == (None, True)


def test_an_export_replaces_only_an_earlier_export(export, tmp_path):
    graded = [row("Student One_11", 1, "moodle:11")]
    assert export("moodle", MOODLE, graded)[1] and export("moodle", MOODLE, graded)[1]
    write(tmp_path, {"up.csv": "my own"})
    assert "no earlier export" in export("moodle", MOODLE, graded)[0]
    assert (tmp_path / "up.csv").read_text() == "my own"


def test_names_stay_text_in_a_spreadsheet_and_come_back_whole(tmp_path):
    names = ["=1+1", "+cmd", "-2+3", "@sum", "a;=b", "张三", 'a "b", c']
    write_grades(tmp_path, [row(name, 1) for name in names], [])
    assert (tmp_path / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,score,max_score")
    shown = [r["student"] for r in rows(tmp_path / "grades.csv")]
    assert shown[:5] == ["'=1+1", "'+cmd", "'-2+3", "'@sum", "a;'=b"]
    assert [r.student for r in read_grades(tmp_path)] == names
