"""The card against the saved file, in a real kernel that is driven as JupyterLab drives it."""

import json
import os
import random
import re
from itertools import count

import pytest
import school
import toy
from notebook_kit import dumps, hand_out

from pytest_agentlab.answers.finding import own_answer
from pytest_agentlab.basics.course import Lab, Manifest
from pytest_agentlab.processes.client import open_grader

pytestmark = pytest.mark.slow

OPEN = 'from pytest_agentlab.notebook import open_lab\n\nlab = open_lab("01_toy")'
GIVEN = (
    "import asyncio\nFACTOR = 2\nclass Waiter:\n"
    "    async def wait(self, seconds, *, twice=False):\n        raise NotImplementedError\n"
    'def report(n):\n    return f"{double(n)} is even: {is_even(double(n))}"'
)
HELPER = "def rest(n):\n    return n % 2"
DOUBLE = "def double(n):\n    return FACTOR * n"
EVEN = "def is_even(n):\n    return rest(n) == 0"
WAIT = (
    "async def wait(self, seconds, *, twice=False):\n"
    '    await asyncio.sleep(seconds)\n    return "waited"\nWaiter.wait = wait'
)
SOLVED = [OPEN, GIVEN, HELPER, DOUBLE, EVEN, WAIT]
WRONG = {
    GIVEN: GIVEN.replace("= 2", "= 3"),
    HELPER: HELPER.replace("2", "3"),
    DOUBLE: DOUBLE.replace("* n", "* abs(n)"),
    EVEN: EVEN.replace("==", "!="),
    WAIT: WAIT.replace("waited", "no"),
}


class Editor:
    """A notebook as it stands on the screen, with its kernel and its file."""

    def __init__(self, path):
        self.path, self.cells, self.deleted, self.ids = path, [], [], count()
        self.start()

    def start(self):
        from jupyter_client.manager import start_new_kernel

        env = os.environ | {"JPY_SESSION_NAME": str(self.path)}
        self.manager, self.client = start_new_kernel(300, cwd=str(self.path.parent), env=env)

    def stop(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def restart(self):
        self.stop()
        self.start()
        self.execute(OPEN, "opening")

    def add(self, source, at=None):
        cell = {"id": f"id{next(self.ids)}", "kind": "code", "source": source}
        self.cells.insert(len(self.cells) if at is None else at, cell)
        return cell

    def find(self, source):
        return next(cell for cell in self.cells if cell["source"] == source)

    def delete(self, cell):
        self.cells.remove(cell)
        self.deleted.append(cell["id"])

    def save(self):
        self.path.write_text(dumps(*((cell["kind"], cell["source"]) for cell in self.cells)))

    def run(self, *cells):
        for cell in cells:
            if cell["kind"] == "code":
                self.execute(cell["source"], cell["id"])

    def execute(self, source, cell_id="scratch", interrupt_on=None):
        """What the cell shows, as text."""
        content = {"code": source, "silent": False, "store_history": True, "stop_on_error": False}
        metadata, self.deleted = {"cellId": cell_id, "deletedCells": self.deleted}, []
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        shown = ""
        while True:
            message = self.client.get_iopub_msg(timeout=300)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                return shown
            shown += content.get("text") or content.get("data", {}).get("text/plain", "")
            shown += f"Traceback: {content['ename']}" if "ename" in content else ""
            if interrupt_on and interrupt_on in shown:
                interrupt_on = None
                self.manager.interrupt_kernel()

    def check(self, task=None):
        return self.execute(f"lab.check({task!r})", "check")

    def solve(self):
        for cell in list(self.cells):
            self.delete(cell)
        self.run(*map(self.add, SOLVED))
        self.save()


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = toy.write_lab(tmp_path_factory.mktemp("course").resolve())
    stub = toy.STUB.replace("import asyncio\n", "import asyncio\n\nFACTOR = 2\n")
    (lab.folder / "lab.json").write_text(Manifest("toy.py", stub).dumps())
    lab.answer_path.write_text(stub)
    checks = lab.check_files[0]
    checks.write_text(checks.read_text().replace(", timeout=0.3", ""))
    hand_out(Lab(lab.folder))
    return Lab(lab.folder)


@pytest.fixture(scope="module")
def running(lab, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        editor = Editor(lab.notebook_path)
        yield editor
        editor.stop()


@pytest.fixture
def editor(running):
    running.solve()
    return running


def claims(card):
    """The score of the cells that were run, and the one that the card gives the saved file."""
    own = re.match(r".*?(\d+)/\d+\n", card)[1]
    saved = re.search(r"The saved 01_toy.ipynb gets (\d+)/", card)
    return int(own), int(saved[1] if saved else own)


def old_helper_below(editor):
    editor.run(editor.add(WRONG[HELPER]), editor.find(HELPER))


def value_tried_in_a_scratch_cell(editor):
    editor.run(editor.add("FACTOR = 3"), editor.find(GIVEN))


def first_try_below(editor):
    editor.run(editor.add(WRONG[DOUBLE]), editor.find(DOUBLE))


def turned_into_markdown(editor):
    editor.find(DOUBLE)["kind"] = "markdown"


def cleared(editor):
    editor.find(DOUBLE)["source"] = ""


def deleted_in_an_editor_that_does_not_tell(editor):
    editor.cells.remove(cell := editor.find(WAIT))
    return cell["id"]


def edited_and_not_run(editor):
    editor.find(EVEN)["source"] = WRONG[EVEN]


ROWS = {
    old_helper_below: (70, "`rest` is set in cell 3 and in cell 7. You ran cell 3 last"),
    value_tried_in_a_scratch_cell: (60, "`FACTOR` is set in cell 2 and in cell 7"),
    first_try_below: (90, "You ran cell 4 last, but the saved file uses cell 7"),
    turned_into_markdown: (60, "cell 4 (`double`) is Markdown"),
    cleared: (60, "] (`double`) is not in the saved file"),
    deleted_in_an_editor_that_does_not_tell: (70, "] (`wait`) is not in the saved file"),
    edited_and_not_run: (70, "cell 5 (`is_even`) is not what you ran as cell ["),
}


def test_each_way_to_lose_points_is_named_and_scores_the_same_everywhere(running, lab, tmp_path):
    for row, (score, reason) in ROWS.items():
        running.solve()
        untold = row(running)
        running.save()
        card = running.check()
        assert claims(card) == (100, score) and reason in card, card
        assert "Every check passes" not in card
        at_home = toy.run_pytest(lab.course, "labs")
        assert at_home.result["score"] == score
        if row in (old_helper_below, value_tried_in_a_scratch_cell, first_try_below):
            assert "the lower one counts" in " ".join(at_home.screen.split())
        school.write(tmp_path / "class", {f"{row.__name__}/01_toy.ipynb": running.path.read_text()})
        running.deleted += [untold] if untold else []
    out = tmp_path / "out"
    options = ["--lab=1", "--jobs=1", "--unconfined", f"--out={out}"]
    assert school.agentlab(lab.course, "grade", tmp_path / "class", *options).exit_code == 0
    in_class = {row["student"]: float(row["score"]) for row in school.rows(out / "grades.csv")}
    assert in_class == {row.__name__: score for row, (score, _) in ROWS.items()}


def test_a_solved_and_saved_notebook_is_done(editor):
    editor.run(editor.find(HELPER))
    assert editor.check().endswith("Every check passes, in the saved notebook too.")


def test_running_the_given_cell_again_keeps_the_learners_methods(editor):
    editor.run(editor.find(GIVEN))
    assert editor.execute("await Waiter().wait(0)") == "'waited'"
    editor.execute(GIVEN.replace("raise NotImplementedError", "return 'inside'"))
    assert editor.execute("await Waiter().wait(0)") == "'inside'"
    editor.execute("")


def test_work_that_is_to_do_after_a_cut_or_a_restart_says_why(editor):
    editor.delete(editor.find(DOUBLE))
    editor.add(DOUBLE)
    assert "which has been deleted or cut. If you pasted it" in editor.check("double")
    editor.restart()
    card = editor.check()
    assert claims(card) == (0, 100)
    assert "have not been run since the kernel started: double, is_even, wait." in card


def test_the_card_says_when_pytest_grades_another_file(editor, lab):
    lab.answer_path.write_text(toy.answer(double="return 0"))
    card = editor.check()
    lab.answer_path.write_text(lab.stub)
    assert "`pytest labs/` grades toy.py, which gets 60/100, not 100/100." in card

    copy = editor.path.rename(editor.path.with_name("mine.ipynb"))
    assert "There is no saved 01_toy.ipynb" in editor.check()
    hand_out(lab)
    card = editor.execute(f"__session__ = {str(copy)!r}\nlab.check()")
    editor.execute("del __session__")
    assert "which gets 0/100, not 100/100" in card and "--lab-from=notebooks/mine.ipynb" in card


def test_an_interrupt_is_one_line_and_the_next_check_works(editor):
    editor.run(endless := editor.add("def double(n):\n    while True: pass"))
    code = "import threading\nthreading.Timer(0.3, print, ['begun']).start(); lab.check()"
    shown = editor.execute(code, "check", interrupt_on="begun")
    assert "Interrupted." in shown and "Traceback" not in shown
    editor.delete(endless)
    assert claims(editor.check()) == (100, 100)


def test_outside_the_course_each_cell_says_where_the_notebook_belongs(running, tmp_path):
    editor = Editor(tmp_path / "01_toy.ipynb")
    try:
        for source in (OPEN, "lab.check()", "lab.plot('a')", "lab.demo()"):
            assert "Put this notebook in your course's notebooks/ folder" in editor.execute(source)
    finally:
        editor.stop()


def play(editor, chance):
    """One random thing that a learner does."""
    cell = chance.choice(editor.cells[1:] or [editor.add(DOUBLE)])
    source = chance.choice([*WRONG, *WRONG.values(), "FACTOR = 3", "", "def double(n:"])
    moves = {"run": 5, "edit": 4, "add": 3, "move": 2, "cut": 1, "delete": 1, "markdown": 1}
    moves |= {"run all": 1, "restart": 1, "save": 4}
    (move,) = chance.choices(list(moves), list(moves.values()))
    place = chance.randint(1, len(editor.cells))
    if move == "run":
        editor.run(cell)
    elif move == "edit":
        opposite = WRONG | {wrong: right for right, wrong in WRONG.items()}
        cell["source"] = opposite.get(cell["source"], source)
    elif move == "add":
        editor.run(editor.add(source, place))
    elif move == "move":
        editor.cells.remove(cell)
        editor.cells.insert(place, cell)
    elif move == "cut":
        editor.delete(cell)
        editor.add(cell["source"], place)
    elif move == "delete":
        editor.delete(cell)
    elif move == "markdown":
        cell["kind"] = "markdown" if cell["kind"] == "code" else "code"
    elif move == "run all":
        editor.run(*editor.cells)
    elif move == "restart":
        editor.restart()
    else:
        editor.save()
    return move


def test_the_card_never_claims_a_score_that_the_saved_file_does_not_get(running, lab):
    played, differed = set(), 0
    with open_grader(lab) as grader:
        for seed in range(6):
            chance = random.Random(seed)
            running.solve()
            for _ in range(8):
                played |= {play(running, chance) for _ in range(2)}
                task = chance.choice([None, None, "double", "wait"])
                card = running.check(task)
                own, saved = claims(card)
                state = f"seed {seed}\n{card}\n{json.dumps(running.cells, indent=1)}"
                assert saved == grader.grade(own_answer(lab), task and [task]).score, state
                if own != saved:
                    differed += 1
                    assert re.search(r"^  - .*cell \[?\d", card, re.MULTILINE), state
                    assert "Every check" not in card, state
    assert played >= {"run", "edit", "move", "delete", "restart", "save"}
    assert 5 < differed < 43
