"""`agentlab watch`: grade the lab that was saved, and show where the course stands."""

import os
import shutil
import sys
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

import watchfiles

from pytest_agentlab.answers.finding import own_answer
from pytest_agentlab.basics.columns import columns, ljust, rjust, wrap
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import is_content
from pytest_agentlab.basics.language import _, translate
from pytest_agentlab.basics.text import printable
from pytest_agentlab.learning.progress import Progress
from pytest_agentlab.reports.terminal import render, render_next_step, usable, word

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
                print(_("Grading..."), flush=True)
                progress.survey()
                _show(progress, first or progress.current() or progress.labs[-1])
                started = True
            for lab in saved_labs(progress.labs, (Path(path) for _kind, path in changes)):
                _show(progress, lab)


def saved_labs(labs: list[Lab], paths: Iterable[Path]) -> list[Lab]:
    saved = [path for path in paths if is_content(path)]

    def belongs(path: Path, lab: Lab) -> bool:
        if path.is_relative_to(lab.folder):
            return not any(part.startswith(".") for part in path.relative_to(lab.folder).parts)
        return path == lab.notebook_path or _is_used_by_notebook(path, lab)

    return [lab for lab in labs if any(belongs(path, lab) for path in saved)]


def _is_used_by_notebook(path: Path, lab: Lab) -> bool:
    """Whether it is one of the answer's own files, beside the lab's notebook."""
    if path.suffix == ".ipynb" or not path.is_relative_to(lab.notebook_path.parent):
        return False
    with suppress(InputError):
        answer = own_answer(lab)
        return path.relative_to(lab.notebook_path.parent).as_posix() in answer.modules | answer.data
    return False


def _show(progress: Progress, lab: Lab) -> None:
    terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    if terminal:
        print(_("Grading {lab}...").format(lab=printable(lab.id)), end="", flush=True)
    try:
        progress.grade(lab, afresh=True)
    except InputError as error:
        progress.problems[lab.id] = str(error)
    width, color = shutil.get_terminal_size().columns, terminal and not os.environ.get("NO_COLOR")
    print(_CLEAR if terminal else "\n", screen(progress, lab, width, color), sep="", end="")
    footer = _("Graded at {time}. Save to grade again; Ctrl+C ends.")
    print("\n" + footer.format(time=time.strftime("%H:%M:%S")), flush=True)
    if lab.id not in progress.problems:
        progress.grader(lab).warm_up()


def screen(progress: Progress, lab: Lab, width: int = 80, color: bool = False) -> str:
    """The lab's own screen, with the course's progress above the next step."""
    room, upcoming = usable(width), progress.current()

    def fold(text: str, indent: int) -> str:
        lines = wrap(printable(text).replace("\n", " "), room, rest=" " * indent)
        return "\n".join(lines) + "\n"

    done = sum(map(progress.is_done, progress.labs))
    tally = _("Course: {done} of {all} labs done").format(done=done, all=len(progress.labs))
    course = f"{tally}\n{_strip(progress, room)}"
    if lab.id in progress.problems:
        text, cause = _("{lab} cannot be graded: {cause}"), translate(progress.problems[lab.id])
        return fold(text.format(lab=lab.id, cause=cause), 2) + course
    paths = {lab.id: os.path.relpath(progress.paths[lab.id])}
    results = [progress.results[lab.id]]
    verdict = render(results, width=width, color=color, with_next_step=False)
    step = render_next_step(results, paths, width)
    if upcoming and progress.is_done(lab):
        text = _("Next: this lab is done; start labs/{lab}/README.md.")
        if upcoming.id in progress.results:
            text = _("Next: this lab is done; go on with labs/{lab}/README.md.")
        step = fold(text.format(lab=upcoming.id), 6)
    elif upcoming != lab:
        step += fold(_("For a hint on this lab: agentlab hint --lab {lab}").format(lab=lab.id), 2)
    return f"{verdict}{course}{step}"


def _strip(progress: Progress, room: int) -> str:
    """Each lab's standing, as many to a line as fit."""
    longest = max(columns(lab.id) for lab in progress.labs)
    entries = []
    for lab in progress.labs:
        result = progress.results.get(lab.id)
        standing = word("todo")
        if lab.id in progress.problems:
            standing = word("error")
        elif result and result.started:
            standing = f"{result.score}/{result.max_score}"
        entries.append(f"  {ljust(printable(lab.id), longest)} {rjust(standing, 7)} ")
    each = max(1, room // max(map(columns, entries)))
    rows = ("".join(entries[at : at + each]) for at in range(0, len(entries), each))
    return "".join(f"{row.rstrip()}\n" for row in rows)
