"""`agentlab watch`: grade the lab that was saved, and show where the course stands."""

import os
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import watchfiles

from pytest_agentlab.basics.course import HANDOUT, Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import is_content
from pytest_agentlab.basics.text import printable
from pytest_agentlab.learning.progress import Progress
from pytest_agentlab.reports.terminal import render

_QUIET_MS = 20  # an editor's writes to one file come closer together than this
_CLEAR = "\x1b[H\x1b[2J"


def watch(course: Path, first: Lab | None = None) -> None:
    """Runs until it is interrupted."""
    folders = [folder for folder in (course / "labs", course / "notebooks") if folder.is_dir()]
    with closing(Progress(course)) as progress:
        started = False
        # Grade only after the watcher's first time-out. It runs by then, so no save is missed.
        for changes in watchfiles.watch(
            *folders, step=_QUIET_MS, rust_timeout=200, yield_on_timeout=True
        ):
            if not started:
                print("Grading...", flush=True)
                progress.survey()
                _show(progress, first or progress.current() or progress.labs[-1])
                started = True
            for lab in saved_labs(progress.labs, (Path(path) for _, path in changes)):
                _show(progress, lab)


def saved_labs(labs: list[Lab], paths: Iterable[Path]) -> list[Lab]:
    saved = [path for path in paths if is_content(path)]

    def belongs(path: Path, lab: Lab) -> bool:
        if path.is_relative_to(lab.folder):
            return not any(part.startswith(".") for part in path.relative_to(lab.folder).parts)
        return path == lab.notebook_path

    return [lab for lab in labs if any(belongs(path, lab) for path in saved)]


def _show(progress: Progress, lab: Lab) -> None:
    terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    if terminal:
        print(f"Grading {printable(lab.id)}...", end="", flush=True)
    try:
        progress.grade(lab, afresh=True)
    except InputError as error:
        progress.problems[lab.id] = str(error)
    width, color = shutil.get_terminal_size().columns, terminal and not os.environ.get("NO_COLOR")
    print(_CLEAR if terminal else "\n", screen(progress, lab, width, color), sep="", end="")
    print(f"\nGraded at {time.strftime('%H:%M:%S')}. Save to grade again; Ctrl+C ends.", flush=True)
    if lab.id not in progress.problems:
        progress.grader(lab).warm_up()


def screen(progress: Progress, lab: Lab, width: int = 80, color: bool = False) -> str:
    """The lab's own screen, with the course's progress above the next step."""
    room, upcoming = max(40, min(width, 100)) - 1, progress.current()

    def wrap(text: str, indent: int) -> str:
        return textwrap.fill(printable(text), room, subsequent_indent=" " * indent) + "\n"

    done = sum(map(progress.is_done, progress.labs))
    course = f"Course: {done} of {len(progress.labs)} labs done\n{_strip(progress, room)}"
    if lab.id in progress.problems:
        return wrap(f"{lab.id} cannot be graded: {progress.problems[lab.id]}", 2) + course
    paths = {lab.id: os.path.relpath(progress.paths[lab.id])}
    whole = render([progress.results[lab.id]], paths=paths, width=width, color=color)
    verdict, _, step = whole.rpartition("\nNext: ")
    step = f"Next: {step}"
    if upcoming and progress.is_done(lab):
        verb = "go on with" if upcoming.id in progress.results else "start"
        step = wrap(f"Next: this lab is done; {verb} labs/{upcoming.id}/{HANDOUT}.", 6)
    elif upcoming != lab:
        step += wrap(f"For a hint on this lab: agentlab hint --lab {lab.id}", 2)
    return f"{verdict}\n{course}{step}"


def _strip(progress: Progress, room: int) -> str:
    """Each lab's standing, as many to a line as fit."""
    longest = max(len(lab.id) for lab in progress.labs)
    entries = []
    for lab in progress.labs:
        result = progress.results.get(lab.id)
        standing = f"{result.score}/{result.max_score}" if result and result.started else "to do"
        standing = "error" if lab.id in progress.problems else standing
        entries.append(f"  {printable(lab.id):<{longest}} {standing:>7} ")
    each = max(1, room // len(entries[0]))
    rows = ("".join(entries[at : at + each]) for at in range(0, len(entries), each))
    return "".join(f"{row.rstrip()}\n" for row in rows)
