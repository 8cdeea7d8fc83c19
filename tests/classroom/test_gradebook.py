"""grades.csv, overrides, and filling in Canvas's and Moodle's own files."""

import pytest
from school import agentlab, rows, write

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.classroom.sheets import read_grades, read_overrides, write_grades
from pytest_agentlab.reports.grades import Override, StudentRow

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
    "sep line": lambda text: f"sep=;\n{_delimited(text, ';')}".encode(),
}
saved_any_way = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)


def _delimited(text, delimiter):
    parts = text.split('"')
    parts[::2] = [part.replace(",", delimiter) for part in parts[::2]]
    return '"'.join(parts)


def row(student, score, lms_id="", status="graded", late=False):
    return StudentRow(student, score, 100, "not_graded" if score is None else status, late, lms_id)


@pytest.fixture
def export(tmp_path):
    def export(lms, book, graded, *options):
        write_grades(tmp_path / "results", graded, [])
        write(tmp_path, {"book.csv": book})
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


def test_an_override_that_is_not_applied_yet_stops_an_export(export, tmp_path):
    write(tmp_path, {"results/overrides.csv": "student,score,reason\ns01,90,appeal\n"})
    assert "run `agentlab grade` again" in export("moodle", MOODLE, [row("s01", 1)])[0]


def test_names_stay_text_in_a_spreadsheet_and_come_back_whole(tmp_path):
    names = ["=1+1", "+cmd", "-2+3", "@sum", "a;=b", "张三", 'a "b", c']
    write_grades(tmp_path, [row(name, 1) for name in names], [])
    assert (tmp_path / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,score,max_score")
    shown = [r["student"] for r in rows(tmp_path / "grades.csv")]
    assert shown[:5] == ["'=1+1", "'+cmd", "'-2+3", "'@sum", "a;'=b"]
    assert [r.student for r in read_grades(tmp_path)] == names


@saved_any_way
def test_overrides_are_read_as_excel_saves_them(tmp_path, save):
    text = 'Student,Score,Reason\n张三,"87,5",申诉成功\n7001,60.00,"late, excused"\n'
    write(tmp_path, {"overrides.csv": save(text)})
    assert read_overrides(tmp_path, ["张三", "007001"], 100) == {
        "张三": Override(87.5, "申诉成功"),
        "007001": Override(60, "late, excused"),
    }


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("studnet01,5,x", "line 2: no student is called 'studnet01'; did you mean student01"),
        ("student01,,x", "not a number"),
        ("student01,nan,x", "not a number"),
        ("student01,-1,x", "not a number"),
        ("student01,850,x", "above the maximum, 100"),
        ("student01,87,5,x", "a comma has split a cell"),
        ('student01,"1,000",x', "may be in thousands"),
        ("student01,5,x\nStudent01,6,y", "line 3: student01 already has another score"),
        ('student01,5,"x\nstudent02,6,y', "line 2: a quotation mark"),
    ],
)
def test_an_override_that_cannot_be_applied_is_an_error(tmp_path, lines, cause):
    write(tmp_path, {"overrides.csv": f"student,score,reason\n{lines}\n"})
    with pytest.raises(InputError, match=cause):
        read_overrides(tmp_path, ["student01", "student02"], 100)
