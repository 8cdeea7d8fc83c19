"""A term of three labs and 120 students, through the documented commands."""

import zipfile

import pytest
import toy
from school import agentlab, grades, rows, workbook, write, zipped

CLASS = range(1, 121)
TEAM, COPIERS, LATE, ABSENT = (11, 12, 13), (21, 22), range(111, 120), 120
WRONG = toy.answer(is_even="return True")  # 70 points
COPIED = toy.SOLUTION + "".join(
    f"def helper{n}(text):\n    size = len(text) + {n}\n"
    f"    return [word.upper() * {n} for word in text.split({str(n)!r}) if size > {n}]\n"
    for n in range(9)
)


def name(n):
    return f"Student {chr(97 + n // 26)}{chr(97 + n % 26)}"


def work(n, lab):
    if lab == 2 and n in COPIERS:
        return COPIED if n == COPIERS[0] else COPIED.replace("size", "width") + "# Mine.\n"
    return WRONG if (n + lab) % 4 == 0 else toy.SOLUTION


def points(n, lab):
    return 70 if work(n, lab) == WRONG else 100


@pytest.mark.slow
def test_a_term(tmp_path):
    def run(*arguments):
        done = agentlab(tmp_path, *arguments)
        assert done.exit_code == 0, done.output
        return done.output

    def grade(lab, files, *options):
        write(tmp_path, {"download.zip": zipped(files)} if files else {})
        return run(
            "grade", *["download.zip"][: len(files)], f"--lab={lab}", f"--out=lab{lab}", *options
        )

    def type_into(sheet, text):
        with (tmp_path / sheet).open("a", encoding="utf-8") as file:
            file.write(text)

    def canvas(n, upload, late=""):
        return f"{name(n).replace(' ', '').lower()}{late}_{1000 + n}_{upload + n}_toy.py"

    labs = [toy.write_lab(tmp_path, f"0{n}_toy") for n in (1, 2, 3)]
    roster = [["Name", "Student ID", "Username"], *([name(n), 2026000 + n, f"u{n}"] for n in CLASS)]
    teams = [
        [*roster[0], "Group"],
        *([*row, "Red" * (n in TEAM)] for n, row in enumerate(roster[1:], 1)),
    ]
    write(tmp_path, {"roster.xlsx": workbook(roster), "teams.xlsx": workbook(teams)})
    present = [n for n in CLASS if n != ABSENT]

    # Lab 1, from Canvas: an override, then a late batch with a resubmission, and a mailed file.
    on_time = {canvas(n, 50000): work(n, 1) for n in present if n not in LATE}
    assert "a Canvas download" in grade(1, on_time, "--roster=roster.xlsx", "--penalty=20%")
    type_into("lab1/overrides.csv", "2026003,85,Appeal\n2026007,75,Appeal\n")
    late = {canvas(n, 60000, "_LATE"): work(n, 1) for n in LATE}
    grade(1, late | {canvas(3, 60000): toy.SOLUTION, canvas(7, 60000): WRONG + "# again"})
    assert [
        row["id"] for row in grades(tmp_path / "lab1").values() if row["status"] == "review"
    ] == ["2026003", "2026007"]
    write(tmp_path, {"lab1/overrides.csv": "student,score,reason\n2026007,75,Appeal\n"})
    run("confirm", "lab1", "2026007")
    write(tmp_path, {"mail.py": WRONG})
    run("grade", "mail.py", "--lab=1", "--out=lab1", f"--student={2026000 + ABSENT}")
    first = {n: points(n, 1) - 20 * (n in LATE) for n in present} | {3: 100, 7: 75, ABSENT: 70}

    # Lab 2, from Blackboard: a deadline with an extension, a corrected check, and two copiers.
    def blackboard(n):
        return f"Lab 2_u{n}_attempt_2026-03-0{3 if n in LATE else 1}-10-00-00_toy.py"

    options = ["--roster=roster.xlsx", "--due=2026-03-01 23:59", "--penalty=5%/day"]
    grade(2, {blackboard(n): work(n, 2) for n in present}, *options)
    type_into("lab2/deadlines.csv", f"{name(LATE[0])},2026-03-02,,Ill\n")
    labs[1].check_files[0].write_text(toy.CHECKS.replace("points=15", "points=5"))
    assert "alike, on the class page: 1." in grade(2, {})
    assert all(name(n) in (tmp_path / "lab2/copies/1.html").read_text() for n in COPIERS)
    days = dict.fromkeys(LATE, 2) | {LATE[0]: 1}
    second = {n: min(points(n, 2), 80) - 4 * days.get(n, 0) for n in present}

    # Lab 3, from Moodle: hand marks, and a group.
    (labs[2].folder / "marks.toml").write_text("style = 10\n")
    alone = [n for n in present if n not in TEAM]
    moodle = {f"{name(n)}_{n}_assignsubmission_file/toy.py": work(n, 3) for n in alone}
    grade(3, moodle | {"Red_500_assignsubmission_file/toy.py": WRONG}, "--roster=teams.xlsx")
    type_into("lab3/marks.csv", "".join(f"{2026000 + n},style,{n % 11}\n" for n in alone))
    type_into("lab3/marks.csv", "Red,style,9,Well shared.\n2026001,double,-5,Copied a line.\n")
    third = {n: points(n, 3) + n % 11 - 5 * (n == 1) for n in alone} | dict.fromkeys(TEAM, 79)

    book = [["Student", "ID", "SIS User ID", "Lab 1 (5)"], ["Points Possible", "", "", 100]]
    book += [[name(n), 1000 + n, 2026000 + n, ""] for n in CLASS]
    sheet = ["Identifier,Full name,Group,Grade,Maximum Grade,Feedback comments"]
    sheet += [f"Participant {n},{name(n)},{'Red' * (n in TEAM)},,110," for n in CLASS]
    write(tmp_path, {"book.xlsx": workbook(book), "sheet.csv": "\n".join(sheet)})
    run("export", "canvas", "lab1", "book.xlsx", "--out=canvas.csv", "--feedback=canvas.zip")
    run("export", "moodle", "lab3", "sheet.csv", "--out=moodle.csv", "--feedback=moodle.zip")
    assert {
        int(r["ID"]) - 1000: float(r["Lab 1 (5)"]) for r in rows(tmp_path / "canvas.csv")[1:]
    } == first
    filled = {
        n: row for n, row in zip(CLASS, rows(tmp_path / "moodle.csv"), strict=True) if row["Grade"]
    }
    assert {n: float(row["Grade"]) for n, row in filled.items()} == third
    assert "Well shared." in filled[TEAM[2]]["Feedback comments"]
    with (
        zipfile.ZipFile(tmp_path / "canvas.zip") as back,
        zipfile.ZipFile(tmp_path / "moodle.zip") as more,
    ):
        assert b": 100 / 100" in back.read("x_1003_60003_feedback.txt")
        assert b"Well shared." in more.read("x_13_assignsubmission_file_/feedback.html")
        assert (len(back.namelist()), len(more.namelist())) == (119, 119)

    run("gradebook", "lab1", "lab2", "lab3", "--weights=20,30,50", "--out=term.csv")
    totals = {
        int(row["id"]) - 2026000: float(row["total_percent"]) for row in rows(tmp_path / "term.csv")
    }
    expected = {
        n: 20 * first[n] / 100 + 30 * second.get(n, 0) / 80 + 50 * third.get(n, 0) / 110
        for n in CLASS
    }
    assert totals == pytest.approx(expected, abs=0.0051)
