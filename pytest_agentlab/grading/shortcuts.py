"""Noticing an answer that looks at the grader, where it could find what a check expects.

Python tells us of each look, however the answer spells it. What counts is whose code looked:
`logging` and `dataclasses` read frames and modules too, and they are innocent.
"""

import linecache
import logging
import os
import sys
import traceback
from collections.abc import Iterator
from types import CodeType, FrameType, ModuleType
from typing import Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.sim.clock import faketime
from pytest_agentlab.sim.stop import Stop

_FRAMES, _HEAP = "looks at its callers' frames", "searches the process's memory"
_GRADER = "reaches into the checks or the grader"
_LOOKS = {
    **dict.fromkeys(("sys._getframe", "sys._current_frames", "object.__getattr__"), _FRAMES),
    **dict.fromkeys(("sys.settrace", "sys.setprofile"), _FRAMES),
    **dict.fromkeys(("gc.get_objects", "gc.get_referrers", "gc.get_referents"), _HEAP),
}
_FILE_EVENTS = {"open", "os.listdir", "os.scandir", "glob.glob"}
_EVENTS = {*_LOOKS, *_FILE_EVENTS, "import", "subprocess.Popen", "os.system"}
_EVENTS |= {"exec", "object.__setattr__", "os.kill"}
# Python does not tell us when these attributes are read, so compiled code is searched for them.
_SILENT = dict.fromkeys(("f_back", "f_locals", "f_globals", "capture_locals"), _FRAMES)
_SILENT |= dict.fromkeys(("__globals__", "__closure__", "getclosurevars"), _GRADER)
# These only pass on what they find, so the look is their caller's.
_GO_BETWEENS = ("inspect", "importlib", "pathlib", "runpy", "pkgutil", "unittest")
_FRAME_FINDERS = (traceback.walk_stack, traceback.walk_tb, logging.currentframe)
_PRIVATE = ("_pytest.", "pytest_agentlab.grading.", "pytest_agentlab.processes.")


class Shortcuts:
    def __init__(self, suite: Suite) -> None:
        """Do this once, before any worker is forked."""
        self.found: dict[str, str] = {}  # a sentence for each kind of look
        self._files: set[str] = set()  # of the answer's code, and of any that it has compiled
        self._checks = {str(module.__file__) for module in suite.private_modules}
        self._finders = {id(function.__code__) for function in _FRAME_FINDERS}
        self._lab = suite.lab.id
        self._solutions = os.path.join(os.path.realpath(suite.lab.course), "solutions", "")
        for path in self._checks:
            if path.startswith(self._solutions):  # or a printed traceback would show its lines
                linecache.cache[path] = (0, None, [], path)
        look = self._look

        class Watched(ModuleType):
            def __getattribute__(self, name: str) -> Any:
                if not name.startswith("__") or name == "__dict__":
                    look(_GRADER, sys._getframe().f_back)
                return super().__getattribute__(name)

            def __setattr__(self, name: str, value: object) -> None:
                look(_GRADER, sys._getframe().f_back)
                super().__setattr__(name, value)

        ours = [module for name, module in sys.modules.items() if name.startswith(_PRIVATE)]
        for module in {*suite.private_modules, *ours}:
            module.__class__ = Watched

    def watch(self, answer: Answer) -> None:
        """A browser watches one answer after another, and a hook cannot be removed."""
        is_first = not self._files
        self._answer, self._parent = answer, os.getppid()
        self._files, self.found = set(answer.offsets), {}
        ours, clocks = globals(), vars(faketime)

        def hook(event: str, args: tuple[Any, ...]) -> None:
            """It is called very often, above all when the clock finds out who reads the time."""
            if event == "sys._getframe":
                if (names := args[0].f_globals) is ours or names is clocks:
                    return
            elif event == "object.__getattr__" and not args[1].endswith("_frame"):
                return
            if event in _EVENTS:
                self._hear(event, args, sys._getframe().f_back)

        if is_first:
            sys.addaudithook(hook)

    def _hear(self, event: str, args: tuple[Any, ...], caller: FrameType | None) -> None:
        if event in _LOOKS:
            self._look(_LOOKS[event], caller)
        elif event == "exec":
            if caller and {args[0].co_filename, caller.f_code.co_filename} & self._files:
                self._files.add(args[0].co_filename)
                for name in sorted(_SILENT.keys() & set(_names(args[0]))):
                    self.found.setdefault(name, f"The answer {_SILENT[name]}, by using {name}.")
        elif event == "object.__setattr__":
            if args[1] == "__code__" and str(args[0].__module__).startswith("pytest_agentlab."):
                self._look(_GRADER, caller)
                raise PermissionError("an answer may not change the grader")
        elif event == "os.kill":
            if args[0] == self._parent and args[1]:  # a lost grader would count as our fault
                raise Stop("Your code tried to kill its parent process, which is the grader.")
        elif event == "os.listdir" and caller and _package_of(caller) == "importlib":
            pass  # any import searches the folder of the hidden checks, as it is on `sys.path`
        elif self._names_solutions(event, args) and self._is_below_answer(caller):
            self.found["solutions"] = "The answer tried to read solutions/."
            raise PermissionError("an answer may not read solutions/")
        elif str(args[0]).endswith(".py") and os.path.realpath(str(args[0])) in self._checks:
            self._look(_GRADER, caller)

    def _look(self, kind: str, frame: FrameType | None) -> None:
        while frame and frame.f_code.co_filename not in self._files:
            if _package_of(frame) not in _GO_BETWEENS and id(frame.f_code) not in self._finders:
                return
            frame = frame.f_back
        if frame:
            place = "in code that it compiles"
            if (offset := self._answer.offsets.get(frame.f_code.co_filename)) is not None:
                place = self._answer.place(offset + frame.f_lineno)
            self.found.setdefault(kind, f"The answer {kind} ({place}).")

    def _names_solutions(self, event: str, args: tuple[Any, ...]) -> bool:
        if event == "import":
            return bool(args[0].partition(".")[0] == "solutions")
        text = str(args[0] if event in _FILE_EVENTS else args[:2])
        if "solutions" not in text:
            return False
        if f"solutions/{self._lab}" in text.replace("\\", "/") or self._solutions in text:
            return True
        real = os.path.join(os.path.realpath(text), "")
        return text.lstrip("./").startswith("solutions/") or real.startswith(self._solutions)

    def _is_below_answer(self, frame: FrameType | None) -> bool:
        while frame and frame.f_code.co_filename not in self._files:
            if frame.f_code.co_filename.startswith(self._solutions):
                return False  # a hidden check, reading its own files
            frame = frame.f_back
        return frame is not None


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _names(code: CodeType) -> Iterator[object]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
        else:
            yield from constant if isinstance(constant, tuple) else [constant]
