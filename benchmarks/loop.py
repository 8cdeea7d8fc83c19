"""The learner's loop, in wall time, against pytest on one trivial test.

python benchmarks/loop.py [LAB]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbclient
import nbformat
from measure import ENV, ROOT, Targets, trivial

from pytest_agentlab.authoring import notebooks
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import Lab, find_lab

RUNS = 7


def copy_of(lab: Lab, course: Path) -> Lab:
    copy = Lab(course / "labs" / lab.id)
    shutil.copytree(lab.folder, copy.folder)
    return copy


def save_to_verdict(lab: Lab, answer: str) -> float:
    """The median time from writing the file to reading the last line of watch's screen."""
    lab.answer_path.write_text(answer, encoding="utf-8")
    command = [sys.executable, "-m", "pytest_agentlab", "watch"]
    times = []
    with subprocess.Popen(command, cwd=lab.course, env=ENV, stdout=subprocess.PIPE) as watch:
        try:
            for number in range(RUNS + 1):
                start = time.perf_counter()
                if number:
                    lab.answer_path.write_text(f"{answer}# save {number}\n", encoding="utf-8")
                screen = b""
                while b"Graded at" not in screen:
                    screen += watch.stdout.readline() or sys.exit("watch has ended")
                times.append(time.perf_counter() - start)
                if b"Score: " not in screen:
                    sys.exit(screen.decode())
                time.sleep(0.3)
        finally:
            watch.terminate()
    return statistics.median(times[1:])


def repeated_checks(lab: Lab, answer: str) -> dict[str, float]:
    """For each check cell, the median time of its later runs in a real kernel."""
    handed_out = nbformat.reads(notebooks.render(lab, lab.manifest.stub), 4)
    code = [cell.source for cell in handed_out.cells if cell.cell_type == "code"]
    opening = next(source for source in code if "lab = open_lab" in source)
    client = nbclient.NotebookClient(nbformat.v4.new_notebook())

    def run(source: str) -> float:
        client.nb.cells = [cell := nbformat.v4.new_code_cell(source)]
        start = time.perf_counter()
        client.execute_cell(cell, 0)
        if source.startswith("lab.check") and "text/html" not in cell.outputs[0].get("data", {}):
            sys.exit(str(cell.outputs))
        return time.perf_counter() - start

    with client.setup_kernel(cwd=os.fspath(lab.course), env=ENV):
        run(opening)
        run(answer)
        run("lab.check()")
        checks = [source for source in code if source.startswith("lab.check")]
        return {each: statistics.median(run(each) for _ in range(RUNS)) for each in checks}


def main() -> int:
    original = find_lab(ROOT, sys.argv[1] if sys.argv[1:] else "1")
    solution = Solution.read(original.solution_path)
    right = solution.unmarked()
    last = [part for part in solution.parts if part.function][-1]
    wrong = solution.filled({last.begin: ["return None"]})
    yardstick, targets = trivial().wall, Targets()
    print(f"pytest on one trivial test: {yardstick:.2f} s")
    with tempfile.TemporaryDirectory() as course:
        lab = copy_of(original, Path(course).resolve())
        for name, answer in {"all right": right, "one task wrong": wrong}.items():
            took = save_to_verdict(lab, answer)
            targets.at_most(f"watch, save to verdict, {name}", took / yardstick, 1)
        *tasks, whole = repeated_checks(lab, right).values()
        targets.at_most("notebook, second check of the slowest task", max(tasks) / yardstick, 1)
        targets.at_most("notebook, second check of the whole lab", whole / yardstick, 1)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
