"""What grading costs, against pytest on one trivial test. Usage: grading.py [LAB ...]"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import psutil
from measure import PYTEST, ROOT, Targets, run, trivial

from pytest_agentlab.answers.finding import read_answer
from pytest_agentlab.basics.course import Lab, find_lab, find_labs
from pytest_agentlab.processes.client import open_grader

COLD = {"07_capstone": 6}  # times the yardstick; 4 for the others
WALL = {"05_workspace": 8}  # seconds
RUNS = 11


def ratio(command: list[str], cwd: Path, yardstick: list[str], folder: Path, runs: int) -> float:
    """CPU of one command over another's. They take turns, so that both meet the same load."""
    pairs = [(run(command, cwd), run(yardstick, folder)) for _ in range(runs + 1)][1:]
    return statistics.median(ours.cpu / theirs.cpu for ours, theirs in pairs)


def warm(lab: Lab, yardstick: Path) -> float:
    """CPU for a further answer, in this process and all its workers, over the yardstick's."""

    def used() -> float:
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return sum(sum(process.cpu_times()[:4]) for process in family)

    with open_grader(lab) as grader:
        answer, ratios = read_answer(lab.solution_path, lab), []
        for _ in range(21):
            before = used()
            if (result := grader.grade(answer)).score != result.max_score:
                sys.exit(f"the solution of {lab.id} scored {result.score}")
            cost = used() - before
            ratios.append(cost / run(PYTEST, yardstick).cpu)
    return statistics.median(ratios[1:])


def all_hanging(lab: Lab, folder: Path) -> float:
    """Wall seconds to grade an answer whose every task spins."""
    assert lab.manifest
    path = folder / lab.answer_name
    path.write_text(lab.manifest.stub.replace("raise NotImplementedError", "while True: pass"))
    return run([*PYTEST, str(lab.folder), f"--lab-from={path}"], expect=1).wall


def main() -> int:
    labs = [find_lab(ROOT, name) for name in sys.argv[1:]] or find_labs(ROOT)
    targets, folder = Targets(), Path(tempfile.mkdtemp())
    (folder / "test_one.py").write_text("def test_one():\n    assert 1 + 1 == 2\n")
    print(f"pytest on one trivial test: {trivial().cpu:.2f} s of CPU")
    overhead = ratio(PYTEST, folder, [*PYTEST, "-p", "no:agentlab"], folder, 6 * RUNS)
    targets.at_most("no labs: added to pytest's start", 100 * (overhead - 1), 10, "%")
    for lab in labs:
        command = [*PYTEST, str(lab.folder), "--lab-from=solutions"]
        cold = ratio(command, ROOT, PYTEST, folder, RUNS)
        targets.at_most(f"{lab.id}: solution, cold", cold, COLD.get(lab.id, 4))
        if lab.id in WALL:
            targets.at_most(f"{lab.id}: solution, wall time", run(command).wall, WALL[lab.id], "s")
        if lab.id == "01_retry":
            targets.at_most(f"{lab.id}: peak memory", run(command).memory, 200, "MB")
            targets.at_most(f"{lab.id}: a further answer, warm", warm(lab, folder), 0.5)
            targets.at_most(f"{lab.id}: all five tasks hang", all_hanging(lab, folder), 30, "s")
    shutil.rmtree(folder)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
