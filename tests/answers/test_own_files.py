"""Which files beside an answer belong to it."""

import school
import toy

from pytest_agentlab.answers import own_files
from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.finding import parse_answer, read_answer
from pytest_agentlab.basics.course import Manifest
from pytest_agentlab.processes.client import open_grader


def test_only_what_is_imported_or_named_travels(tmp_path, monkeypatch):
    monkeypatch.setattr(own_files, "MOST_BYTES", 1000)
    source = "import a, solutions\nFILES = 'small.txt', 'large.txt', '.env', 'unused.py'"
    files = {"toy.py": source, "a.py": "from b import B", "b.py": "B = 1", "large.txt": "x" * 1001}
    files |= dict.fromkeys(["small.txt", "other.txt", ".env", "unused.py", "solutions/x.py"], "")
    folder = school.write(tmp_path / "work", files)
    answer = read_answer(folder / "toy.py", toy.write_lab(tmp_path))
    assert (list(answer.modules), list(answer.data)) == (["a.py", "b.py"], ["small.txt"])
    assert [note.partition(":")[0] for note in answer.notes] == ["large.txt was left out"]
    assert [(answer.place(n), answer.code(n)) for n in (3, 4)] == [
        ("a.py, line 1", "from b import B"),
        ("b.py, line 1", "B = 1"),
    ]


def test_an_ordinary_file_is_not_taken_for_an_exported_notebook(tmp_path):
    source = f'# %%\n{toy.SOLUTION}\n# %%\nTEXT = """\n%s\n!important\n"""\n'
    answer = parse_answer("toy.py", source.encode(), toy.write_lab(tmp_path))
    assert (answer.source, answer.places) == (source, None)


def test_a_check_that_imports_a_file_to_edit_is_broken(tmp_path):
    lab = toy.write_lab(tmp_path, checks=f"import sums\n{toy.CHECKS}")
    manifest = Manifest("toy.py", toy.STUB, modules={"sums.py": ""})
    school.write(lab.folder, {"lab.json": manifest.dumps(), "sums.py": ""})
    with open_grader(lab) as grader:
        result = grader.grade(Answer.from_text("toy.py", toy.SOLUTION))
    assert {check.status for check in result.checks} == {"error"}
    assert "use `lab.sums`" in result.checks[0].message
