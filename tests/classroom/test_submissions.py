"""Finding who handed in what, and the answer in it."""

import os
import re
import zipfile

import pytest
from school import claiming, gbk_zipped, link, nested, notebook, write, zipped
from toy import CHECKS, SOLUTION, STUB, answer, write_lab

from pytest_agentlab.basics.course import Manifest
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.classroom import archives, downloads, finder
from pytest_agentlab.classroom.finder import Finder, find_answer
from pytest_agentlab.classroom.submissions import open_class
from pytest_agentlab.term.names import folder_name

OTHER = answer(double="return n + n")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return write_lab(tmp_path_factory.mktemp("course"))


@pytest.fixture(params=["folder", "zip"])
def find(request, tmp_path, lab):
    """The same files give the same answer in a folder and in a zip."""

    def find(files):
        if request.param == "zip":
            files = {"work.zip": zipped(files)}
        return find_answer(write(tmp_path / "student", files), lab)

    return find


@pytest.mark.parametrize("name", ["toy-1.py", "toy (2).py", "toy.py.txt", "作业", "test_toy.py"])
def test_an_answer_under_any_name_is_found_with_a_note(find, name):
    found = find({name: SOLUTION, "random.py": "def seed(): pass", "notes.md": SOLUTION})
    assert (found.name, found.source, found.review) == (name, SOLUTION, [])
    assert name in found.notes[0]


def test_a_name_in_another_case_gets_a_note_and_the_usual_name_none(tmp_path, lab):
    write(tmp_path, {"a/Toy.PY": SOLUTION, "b/toy.py": SOLUTION})
    assert "Toy.PY" in find_answer(tmp_path / "a", lab).notes[0]
    assert find_answer(tmp_path / "b", lab).notes == []


def test_a_whole_repository_gives_the_learners_own_file(find):
    found = find(
        {
            "repo/labs/01_toy/toy.py": SOLUTION,
            "repo/labs/01_toy/test_toy.py": CHECKS + OTHER,
            "repo/labs/01_toy/lab.json": Manifest("toy.py", STUB).dumps(),
            "repo/labs/01_toy/toy.ipynb": notebook(STUB),
            "repo/labs/02_next/next.py": OTHER,
            "repo/solutions/01_toy/toy.py": OTHER,
            "repo/.ipynb_checkpoints/toy-checkpoint.py": OTHER,
            "repo/myenv/pyvenv.cfg": "",
            "repo/myenv/lib/toy.py": OTHER,
            "repo/conda/conda-meta/history": "",
            "repo/conda/lib/toy.py": OTHER,
            "repo/pyvenv.cfg": "",
            "repo/._toy.py": OTHER,
            "__MACOSX/repo/toy.py": OTHER,
        }
    )
    assert found.path.endswith("repo/labs/01_toy/toy.py")
    assert found.review == []


def test_nothing_else_in_a_checkout_passes_for_the_work_on_an_untouched_lab(find):
    found = find(
        {
            "labs/01_toy/toy.py": STUB,
            "notebooks/01_toy.ipynb": notebook(STUB),
            "solutions/01_toy/toy.py": SOLUTION,
            "solutions/02_next/next.py": SOLUTION,
            "tools/toy.py": "def main():\n    return 1\n",
            "tools/timing.py": "def wait(seconds):\n    return 1\n",
        }
    )
    assert (found.name, found.source, found.review) == ("toy.py", STUB, [])


@pytest.mark.parametrize(
    ("file", "cells", "chosen"), [(STUB, SOLUTION, "01_toy.ipynb"), (SOLUTION, STUB, "toy.py")]
)
def test_the_worked_one_of_file_and_notebook_is_graded(find, file, cells, chosen):
    found = find({"toy.py": file, "01_toy.ipynb": notebook(cells)})
    assert (found.name, found.review) == (chosen, [])


def test_two_different_answers_are_flagged_and_the_fuller_one_is_graded(find):
    found = find({"toy.py": answer(wait="raise NotImplementedError"), "toy (1).py": SOLUTION})
    assert found.source == SOLUTION
    assert "toy (1).py, not " in found.review[0]


def test_copies_of_one_answer_are_not_flagged(find):
    copies = {"toy.py": SOLUTION, "old/toy.py": SOLUTION + "# done\n"}
    assert find(copies | {"01_toy.ipynb": notebook(SOLUTION, "print(double(2))")}).review == []


def test_a_scratch_file_does_not_rival_an_answer(find):
    assert find({"toy.py": SOLUTION, "try.py": "def double(n):\n    return n\n"}).review == []


def test_a_fragment_beside_an_untouched_stub_is_graded_and_flagged(find):
    found = find({"toy.py": STUB, "try.py": "def double(n):\n    return 2 * n\n"})
    assert (found.name, len(found.review)) == ("try.py", 1)


def test_a_damaged_notebook_beside_an_answer_is_flagged(find):
    found = find({"toy.py": SOLUTION, "01_toy.ipynb": notebook(OTHER)[:-30]})
    assert found.name == "toy.py"
    assert "not a readable notebook" in found.review[0]


def test_zips_are_opened_down_to_the_limit_and_gbk_names_are_read(tmp_path, lab):
    write(tmp_path, {"a.zip": nested(SOLUTION, 4), "b.zip": gbk_zipped("作业/答案.py", SOLUTION)})
    assert find_answer(tmp_path / "a.zip", lab).source == SOLUTION
    assert find_answer(tmp_path / "b.zip", lab).path == "b.zip/作业/答案.py"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "Nothing was handed in"),
        ({"toy.py": "\ufeff\n"}, "toy.py is empty"),
        ({"toy.py": b"%PDF-1.7 ..."}, "toy.py is a PDF"),
        ({"a.docx": zipped({"word/document.xml": SOLUTION})}, "office document"),
        ({"a.rar": b"Rar!\x1a\x07"}, "RAR archive"),
        ({"other.py": "def triple(n): pass"}, "defines none of the lab's tasks"),
        ({"toy.py": STUB, "01_toy.ipynb": notebook(SOLUTION)[:-30]}, "not a readable notebook"),
        ({"a.zip": zipped({"toy.py": SOLUTION})[:-30]}, "damaged or cut-off zip"),
        ({"a.zip": zipped({"toy.py": SOLUTION}, zipfile.ZIP_BZIP2)}, "unusual way"),
        ({"a.zip": zipped({"toy.py": SOLUTION, "a/../../x": ""})}, "leaves the submission"),
        ({"a.zip": zipped({"toy.py": SOLUTION, "..\\x": ""})}, "leaves the submission"),
        ({"a.zip": zipped({"/etc/toy.py": SOLUTION})}, "leaves the submission"),
        ({"a.zip": zipped({link("toy.py"): "../ann/toy.py"})}, "link toy.py leaves"),
        ({"a.zip": nested(SOLUTION, 5), "toy.py": SOLUTION}, "limit of 4 levels"),
        ({"a.zip": claiming(1 << 30, 5), "toy.py": SOLUTION}, "limit of 4 GB"),
        ({"toy.py": SOLUTION + "#" * (2 << 20)}, "limit of 2 MB"),
        ({"toy.ipynb": notebook(SOLUTION, "#" * (2 << 20))}, "The code in toy.ipynb is past"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_holds_no_usable_answer_is_refused_with_the_reason(tmp_path, lab, files, reason):
    with pytest.raises(InputError, match=reason):
        find_answer(write(tmp_path / "student", files), lab)


def test_a_file_that_parses_for_ever_or_breaks_the_parser_is_refused(find, monkeypatch):
    monkeypatch.setattr(finder, "MOST_SECONDS", 0.05)
    monkeypatch.setattr(finder, "parse_answer", lambda *_: re.match("(a+)+b", "a" * 99))
    with pytest.raises(InputError, match="past the limit of 0.05 s"):
        find({"toy.py": SOLUTION})
    monkeypatch.setattr(finder, "parse_answer", lambda *_: 1 / 0)
    with pytest.raises(InputError, match="cannot be read"):
        find({"toy.py": SOLUTION})


def test_work_under_the_name_of_another_course_file_beats_the_untouched_stub(tmp_path):
    lab = write_lab(tmp_path)
    write_lab(tmp_path, "02_next", "next")
    folder = write(tmp_path / "student", {"toy.py": STUB, "next.py": SOLUTION})
    assert find_answer(folder, lab).name == "next.py"


def test_too_many_files_are_refused_across_folders_and_zips(find, monkeypatch):
    monkeypatch.setattr(archives, "MOST_FILES", 30)
    half = {f"{n}.txt": "" for n in range(20)}
    with pytest.raises(InputError, match="number of files"):
        find({"toy.py": SOLUTION, "more.zip": zipped(half), **half})


def test_a_zip_with_too_many_files_is_refused_before_its_index_is_read(tmp_path, lab, monkeypatch):
    write(tmp_path, {"a.zip": zipped({f"{n}.txt": "" for n in range(40)})})
    monkeypatch.setattr(archives, "MOST_FILES", 30)
    monkeypatch.setattr(zipfile, "ZipFile", None)
    with pytest.raises(InputError, match="number of files"):
        find_answer(tmp_path / "a.zip", lab)


def test_links_may_not_leave_the_folder_except_in_an_environment(tmp_path, lab):
    write(tmp_path, {"ann/toy.py": SOLUTION, "ann/env/pyvenv.cfg": "", "ann/env/bin/x": ""})
    (tmp_path / "ann/env/bin/python").symlink_to(tmp_path)
    (tmp_path / "ann/latest.py").symlink_to("toy.py")
    os.mkfifo(tmp_path / "ann/pipe.py")
    assert find_answer(tmp_path / "ann", lab).path == "toy.py"
    (write(tmp_path / "bob", {}) / "toy.py").symlink_to("../ann/toy.py")
    (tmp_path / "cy").symlink_to("ann")
    with open_class(tmp_path, lab) as download:
        for copier in download.submissions[1:]:
            with pytest.raises(InputError, match="leaves the submission"):
                Finder(lab).find(copier.files)


@pytest.fixture(params=["folder", "zip", "zipped folder"])
def listed(request, tmp_path, lab):
    def listed(names):
        files, path = dict.fromkeys(names, SOLUTION), tmp_path / "class"
        if request.param == "folder":
            write(path, files)
        else:
            top = "" if request.param == "zip" else "week 1/"
            path.write_bytes(zipped({top + name: text for name, text in files.items()}))
        with open_class(path, lab) as found:
            return [
                (s.student, s.lms_id, s.late, Finder(lab).find(s.files).path)
                for s in found.submissions
            ]

    return listed


def test_canvas_names(listed):
    assert listed(
        [
            "anon_x7Kq2_9005_toy.py",
            "doe_1001_9001_01_toy.py",
            "roe_LATE_1002_9002_20231234_2_toy.py",
            "roe_late_1002_text.html",
            "team_1_1003_9003_toy-1.py",
            "张三_14_94_toy.py",
        ]
    ) == [
        ("anon_x7Kq2", "canvas:anonymous", False, "toy.py"),
        ("doe_1001", "canvas:1001", False, "01_toy.py"),
        ("roe_1002", "canvas:1002", True, "20231234_2_toy.py"),
        ("team_1_1003", "canvas:1003", False, "toy-1.py"),
        ("张三_14", "canvas:14", False, "toy.py"),
    ]


def test_moodle_names(listed):
    assert listed(
        [
            "Student One_11_assignsubmission_file/src/toy.py",
            "Student One_11_assignsubmission_onlinetext/onlinetext.html",
            "Student One_12_assignsubmission_file_/toy.py",
            "李 四_13_assignsubmission_file_my_toy.py",
        ]
    ) == [
        ("Student One_11", "moodle:11", False, "src/toy.py"),
        ("Student One_12", "moodle:12", False, "toy.py"),
        ("李 四_13", "moodle:13", False, "my_toy.py"),
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["lab_1_20230001_ann", "lab_1_20230002_bob"],
        ["lab_2026_20230001_ann", "lab_2026_20230002_bob"],
        ["hw_1_20230003_cy", "lab_1_20230001_ann", "lab_1_20230002_bob"],
        ["lab_1_20230001_ann", "lab_1_20230002_bob", "lab_2_20230003_cy"],
    ],
)
def test_names_that_only_look_like_canvass_are_never_merged(listed, names):
    assert [each[0] for each in listed([f"{name}.py" for name in names])] == names


def test_canvas_names_with_combining_marks_or_a_number_at_the_end(listed):
    found = listed(
        ["สมชายใจดี_1001_900001_toy.py", "प्रिया_1002_900002_toy.py", "team_2026_4002_900003_toy.py"]
    )
    assert {each[1] for each in found} == {"canvas:1001", "canvas:1002", "canvas:4002"}


def test_a_canvas_name_that_reads_two_ways_is_flagged_unless_the_class_is_known():
    name = "team_2026_4002_9002_toy.py"
    assert "2026 or 4002" in downloads.canvas([name], ())[name].doubt
    for known in ("4002", "team_2026"):
        assert downloads.canvas([name], [known])[name].lms_id == "canvas:4002"


def test_two_uploads_of_one_file_are_two_attempts_with_the_new_one_last(listed):
    found = listed(["ann_101_999_toy.py", "ann_101_1000_toy-1.py", "bob_102_950_toy.py"])
    assert [(each[0], each[3]) for each in found[:2]] == [
        ("ann_101", "toy.py"),
        ("ann_101", "toy-1.py"),
    ]


def test_blackboard_names(listed):
    stamps = [("s_01", "01-10"), ("s_01", "01-09"), ("2023.7", "01-09")]
    starts = [f"Lab_1 (v2)_{user}_attempt_2026-{day}-23-59-01" for user, day in stamps]
    found = listed([start + end for start in starts for end in ("_my_toy.py", ".txt")])
    assert [(each[1], each[3]) for each in found] == [
        ("blackboard:2023.7", "my_toy.py"),
        *[("blackboard:s_01", "my_toy.py")] * 2,
    ]


def test_brightspace_names(tmp_path, lab):
    names = ["11-7 - Student One - Jan 5, 2026 1159 PM/toy.py", "index.html"]
    names += [
        "11-7 - Student One - Jan 10, 2026 105 AM/toy.py",
        "12-7 - 张 三 - 2026年1月5日/toy.py",
    ]
    write(tmp_path, {"class.zip": zipped(dict.fromkeys(names, SOLUTION))})
    with open_class(tmp_path / "class.zip", lab) as found:
        assert found.platform == "brightspace"
        assert [(each.student, each.time) for each in found.submissions] == [
            ("Student One_11", "2026-01-05T23:59:00"),
            ("Student One_11", "2026-01-10T01:05:00"),
            ("张 三_12", ""),
        ]


def test_the_user_can_name_the_format(tmp_path, lab):
    write(tmp_path, {"a_101_901_toy.py": "", "b_102_902_toy.py": ""})
    with open_class(tmp_path, lab, "plain") as found:
        assert found.submissions[0].student == "a_101_901_toy"
    with pytest.raises(InputError, match="from Moodle"), open_class(tmp_path, lab, "moodle"):
        pass


def test_plain_names(listed):
    names = ["a.one.py", "a.two/toy.py", "b.py.txt", "cs_101_202_c.py", ".DS_Store", "Thumbs.db"]
    assert [each[0] for each in listed(names)] == ["a.one", "a.two", "b", "cs_101_202_c"]


def test_a_download_is_found_in_the_folder_that_holds_only_it(tmp_path, lab):
    write(tmp_path, {"submissions.zip": zipped({"a_101_901_toy.py": "", "b_102_902_toy.py": ""})})
    with open_class(tmp_path, lab) as found:
        assert [each.student for each in found.submissions] == ["a_101", "b_102"]


def test_every_student_gets_a_harmless_folder_of_their_own(tmp_path, lab):
    names = ["Ann.py", "ann.py", "a:b.py", "a?b.py", "nul.py", "x" * 300 + ".py", "../../up.py"]
    write(tmp_path, {"class.zip": zipped(dict.fromkeys(names, SOLUTION))})
    with open_class(tmp_path / "class.zip", lab) as found:
        found, taken = found.submissions, set()
        folders = {folder_name(each.student, taken).lower() for each in found}
        with pytest.raises(InputError, match="leaves the submission"):
            Finder(lab).find(next(each.files for each in found if each.student == "up"))
    assert len(folders) == len(names)
    assert all(len(name) < 80 and name != "nul" and not set(name) & set(":?/") for name in folders)


@pytest.mark.parametrize(
    ("data", "reason"), [(b"x", "neither a folder nor a zip"), (zipped({}), "no submissions")]
)
def test_what_is_no_class_is_an_error(tmp_path, lab, data, reason):
    write(tmp_path, {"class": data})
    with pytest.raises(InputError, match=reason), open_class(tmp_path / "class", lab):
        pass
