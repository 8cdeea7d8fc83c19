"""The learner's own code, for a lab's demo: from its file, its saved notebook or a kernel."""

import io
import os
import pickle
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from importlib import import_module
from pathlib import Path
from types import ModuleType

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.finding import own_answer
from pytest_agentlab.basics.course import MANIFEST, Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.learning import kernel

__all__ = ["YourCode"]

_HANDED_OVER = "AGENTLAB_CELLS"  # names the folder in which a kernel left its answer for a child


class YourCode:
    """The answer to the lab that `file` belongs to. It is the one that would be graded."""

    def __init__(self, file: str) -> None:
        folders = Path(file).resolve().parents
        folder = next((each for each in folders if (each / MANIFEST).is_file()), None)
        if folder is None:
            raise InputError(f"{file} is in no lab's folder: there is no {MANIFEST} beside it")
        self._lab = Lab(folder)
        self._in_kernel = hasattr(kernel.shell(), "kernel")
        if handed_over := os.environ.get(_HANDED_OVER):
            self._answer: Answer = pickle.loads(Path(handed_over, "answer").read_bytes())
        elif self._in_kernel:
            self._answer = kernel.answer_of(self._lab, kernel.history().cells)
        else:
            self._answer = own_answer(self._lab)

    @property
    def name(self) -> str:
        """The file that the code is in, such as `retry.py` or `01_retry.ipynb`."""
        return self._answer.name

    def load(self) -> ModuleType:
        if self._answer.places is None:  # a plain file, and not a notebook or an export of one
            return import_module(self._lab.answer_path.stem)
        from pytest_agentlab.grading.loader import load
        from pytest_agentlab.processes.scratch import LabData, make_folders

        scratch = tempfile.TemporaryDirectory(prefix="agentlab-", ignore_cleanup_errors=True)
        folder = make_folders(Path(scratch.name))
        LabData(self._lab).copy_to(folder, self._answer)
        # A notebook's scratch cells run too. What they print or write is no part of a demo.
        with chdir(folder), redirect_stdout(io.StringIO()):
            loaded = load(self._answer, self._lab, {}, folder)
        weakref.finalize(loaded.module, scratch.cleanup)
        for note in loaded.notes:
            print(f"Note: {note}")
        return loaded.module

    def call(self, function: Callable[..., object], *arguments: object) -> None:
        """Run `function(module, *arguments)`.

        From a notebook it runs in another process, since the kernel's event loop needs real time.
        """
        __tracebackhide__ = True
        if not self._in_kernel:
            function(self.load(), *arguments)
            return
        call = pickle.dumps((function, arguments))
        if failure := run_python(self._lab, self._answer, ["-P", "-m", __name__], call):
            raise AssertionError(failure)


def run_python(lab: Lab, answer: Answer, arguments: list[str], call: bytes = b"") -> str:
    """Run Python with `answer` as the learner's code, and print what it prints.

    Returns the message of the `AssertionError` that `call` raised, if it raised one.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "answer").write_bytes(pickle.dumps(answer))
        Path(folder, "call").write_bytes(pickle.dumps((lab.folder, call)))
        with subprocess.Popen(
            [sys.executable, "-u", *arguments],
            cwd=lab.course,
            env=os.environ | {_HANDED_OVER: folder, "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as child:
            try:
                for line in child.stdout or ():
                    print(line, end="")
            except BaseException:
                child.kill()
                raise
        failure = Path(folder, "failure")
        return failure.read_text("utf-8") if failure.exists() else ""


def _make_the_call() -> None:
    folder = Path(os.environ[_HANDED_OVER])
    lab_folder, call = pickle.loads((folder / "call").read_bytes())
    sys.path.append(str(lab_folder))  # the call may name the lab's modules
    function, arguments = pickle.loads(call)
    try:
        YourCode(lab_folder / MANIFEST).call(function, *arguments)
    except AssertionError as error:
        (folder / "failure").write_text(str(error) or "assertion failed", "utf-8", "replace")


if __name__ == "__main__":
    _make_the_call()
