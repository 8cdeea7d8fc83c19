"""`agentlab watch`, as a learner runs it."""

import queue
import signal
import subprocess
import sys
import threading
from contextlib import closing

import psutil
import pytest
import school
import toy
from notebook_kit import filled, hand_out

from pytest_agentlab.learning.progress import Progress
from pytest_agentlab.learning.watch import saved_labs


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_each_save_is_graded_by_the_same_warm_grader(tmp_path):
    first, second = toy.write_lab(tmp_path), toy.write_lab(tmp_path, "02_other", "other")
    hand_out(second)
    command, lines = [sys.executable, "-m", "pytest_agentlab", "watch"], queue.Queue()
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )
    threading.Thread(target=lambda: list(map(lines.put, process.stdout)), daemon=True).start()

    def screen_with(text):
        """A save may be seen in two steps, so screens before the expected one are passed over."""
        screen = ""
        while not screen.endswith("Ctrl+C ends.\n"):
            screen += lines.get(timeout=120)
        return screen if text in screen else screen_with(text)

    try:
        assert "Course: 0 of 2 labs done" in screen_with(
            "then work on double in labs/01_toy/toy.py"
        )
        (grader,) = psutil.Process(process.pid).children()

        first.answer_path.write_text(toy.answer(double="return 2 * abs(n)"))
        assert "Next: fix double in labs/01_toy/toy.py:7" in screen_with("Score: 90/100")

        draft = first.folder / ".toy.py.swp"  # as editors save: beside it, then renamed
        draft.write_text(toy.SOLUTION)
        draft.replace(first.answer_path)
        screen = screen_with("Course: 1 of 2 labs done")
        assert "Next: this lab is done; start labs/02_other/README.md." in screen
        assert psutil.Process(process.pid).children() == [grader]

        second.notebook_path.write_text(
            filled(second.notebook_path.read_text(), toy.STUB, toy.SOLUTION)
        )
        assert "Graded 02_other.ipynb" in screen_with("Course: 2 of 2 labs done")

        second.check_files[0].write_text("oops(")
        assert "02_other   error" in screen_with("02_other cannot be graded")

        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert not grader.is_running()
    finally:
        process.kill()
        process.wait()


def test_only_a_labs_own_files_count_as_a_save(tmp_path):
    lab = toy.write_lab(tmp_path)
    strays = [lab.folder / name for name in ("4913", "toy.py~", ".#toy.py", ".hypothesis/a.json")]
    strays.append(lab.notebook_path.parent / ".ipynb_checkpoints" / lab.notebook_path.name)
    assert saved_labs([lab], strays) == []
    assert saved_labs([lab], [lab.answer_path, lab.notebook_path]) == [lab]


def test_a_change_to_an_own_module_is_seen_and_graded_again(tmp_path):
    lab, module = toy.write_lab(tmp_path), tmp_path / "notebooks" / "patterns.py"
    source = toy.answer("from patterns import FACTOR", double="return FACTOR * n")
    school.write(module.parent, {"01_toy.ipynb": school.notebook(source)})
    with closing(Progress(tmp_path)) as progress:
        for factor, score in ((3, 60), (2, 100)):
            module.write_text(f"FACTOR = {factor}")
            assert progress.grade(lab).score == score
    assert saved_labs([lab], [module]) == [lab]
    assert saved_labs([lab], [module.with_name("unused.py")]) == []
