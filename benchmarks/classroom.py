"""Time `agentlab grade`: beside its peers on the same ten checks, and on all of lab 1.

    python benchmarks/classroom.py --nbgrader-python A/bin/python --otter-python B/bin/python

A has nbgrader and pytest, B has otter-grader and ipykernel. They are apart because one of
nbgrader's dependencies slows every start of otter. Each run is isolated, starts with no results
and is timed whole, start-up included. The figures are wall time, so use a quiet machine.
"""

import argparse
import ast
import csv
import os
import random
import resource
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from unittest import mock

import peers
from measure import ROOT, Cost, Targets, median, run

from pytest_agentlab.answers.functions import functions
from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.processes.isolation import best_isolation

LAB = find_lab(ROOT, "01_retry")
CLASS = 100
# Runs the command, and writes down the peak memory of that one process.
AGENTLAB = """\
import atexit, pathlib, re, sys
from pytest_agentlab.cli import main
peak, status = pathlib.Path(sys.argv.pop()), pathlib.Path("/proc/self/status")
atexit.register(lambda: peak.write_text(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]))
main()
"""


def answers(lab=LAB):
    """A class: 40 right answers, 40 wrong ones and 20 with some of their tasks still to do."""
    solution, chance = Solution.read(lab.solution_path), random.Random(0)
    right, wrong = (
        [Overlay.read(path, solution).source for path in sorted(folder.glob("*.py"))]
        for folder in (lab.solution_folder / "right", lab.solution_folder / "wrong")
    )
    tasks = [part.path for part in functions(ast.parse(lab.manifest.stub).body) if part.todo]

    def unfinished(written):
        tree = ast.parse(solution.source)
        for part in functions(tree.body):
            if part.path in tasks[written:]:
                part.node.body = ast.parse("raise NotImplementedError").body
        return ast.unparse(tree)

    mix = [("right", source) for source in chance.choices([solution.unmarked(), *right], k=40)]
    mix += [("wrong", source) for source in chance.sample(wrong, 40)]
    mix += [("unfinished", unfinished(n % len(tasks))) for n in range(20)]
    chance.shuffle(mix)
    return mix


def write_class(folder, mix, size):
    folder.mkdir()
    for n in range(size):
        kind, source = mix[n % len(mix)]
        (folder / f"{n:04}-{kind}.py").write_text(f"{source}\nSTUDENT = {n}\n", encoding="utf-8")
    return folder


def lab_one(python, folder, jobs, course=ROOT):
    """Per submission, but for the memory, which is the parent's peak."""
    with tempfile.TemporaryDirectory() as scratch:
        out, peak = Path(scratch, "out"), Path(scratch, "peak")
        arguments = ["grade", folder, "--lab", LAB.id, "--out", out, "--jobs", jobs, peak]
        cost = run([python, "-P", "-c", AGENTLAB, *map(str, arguments)], course)
        rows = list(csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines()))
        for row in rows:
            full = row["score"] == row["max_score"]
            if row["status"] != "graded" or full != row["student"].endswith("right"):
                sys.exit(f"a wrong grade: {row}")
        return Cost(cost.cpu / len(rows), cost.wall / len(rows), int(peak.read_text()) / 1024)


def ten_checks(prepare, python, folder, size):
    """Set the lab up for one grader. Returns what measures a run of it, per submission."""
    cases = [peers.VARIANTS[n % len(peers.VARIANTS)] for n in range(size)]
    grade = prepare(python, folder, [edit for edit, _ in cases])

    def clocks():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime, time.perf_counter()

    def measure():
        before, scores, after = clocks(), grade(), clocks()
        if scores != [score for _, score in cases]:
            sys.exit(f"{prepare.__name__} gave other scores than expected: {scores}")
        return Cost((after[0] - before[0]) / size, (after[1] - before[1]) / size, 0)

    return measure


def without_bubblewrap(measure):
    def in_landlock():
        with mock.patch.dict(os.environ, PATH=""):
            if best_isolation.__wrapped__().kind != "Landlock":
                sys.exit("this kernel has no Landlock")
            return measure()

    return in_landlock


def options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    python = {"type": os.path.abspath, "metavar": "PYTHON"}
    parser.add_argument("--nbgrader-python", **python)
    parser.add_argument("--otter-python", **python)
    parser.add_argument(
        "--before", type=Path, metavar="CHECKOUT", help="an earlier version, installed in its .venv"
    )
    parser.add_argument("--peer-size", type=int, default=32, help="submissions for each peer")
    parser.add_argument("--large", type=int, default=1000, help="the larger class; 0 skips it")
    parser.add_argument("--runs", type=int, default=3, help="of each class of 100")
    args = parser.parse_args()
    if bool(args.nbgrader_python) != bool(args.otter_python):
        parser.error("give both peers' interpreters, or neither")
    return args


def measurements(args, scratch):
    """By name: those that are repeated in turns, and those that are made once in between."""
    mix, ours = answers(), sys.executable
    small = write_class(scratch / "small", mix, CLASS)
    repeated = {
        "ten checks": ten_checks(peers.agentlab, ours, scratch / "ten", CLASS),
        "lab 1": partial(lab_one, ours, small, 1),
        "lab 1, two jobs": partial(lab_one, ours, small, 2),
    }
    repeated["ten checks, Landlock"] = without_bubblewrap(repeated["ten checks"])
    if args.before:
        # Both engines grade the earlier lab 1, since its checks have changed too.
        course = args.before.resolve()
        before = str(course / ".venv/bin/python")
        earlier = write_class(scratch / "earlier", answers(find_lab(course, LAB.id)), CLASS)
        repeated["ten checks, before"] = ten_checks(peers.agentlab, before, scratch / "old", CLASS)
        repeated["earlier lab 1"] = partial(lab_one, ours, earlier, 1, course)
        repeated["earlier lab 1, before"] = partial(lab_one, before, earlier, 1, course)
    once = {}
    if args.large:
        large = write_class(scratch / "large", mix, args.large)
        once["lab 1, large class"] = partial(lab_one, ours, large, 1)
    if args.otter_python:
        for prepare, python, package in [
            (peers.nbgrader, args.nbgrader_python, "nbgrader"),
            (peers.otter_api, args.otter_python, "otter-grader"),
            (peers.pytest, args.nbgrader_python, "pytest"),
        ]:
            print(package, peers.version(python, package))
            once[package] = ten_checks(prepare, python, scratch / package, args.peer_size)
    return dict(sorted(repeated.items())), once


def main():
    args, runs = options(), defaultdict(list)
    if best_isolation().kind != "bubblewrap":
        sys.exit(f"this measures grading in bubblewrap, but there is only: {best_isolation()}")
    with tempfile.TemporaryDirectory() as scratch:
        repeated, once = measurements(args, Path(scratch))
        for turn in range(args.runs):  # a shared machine's speed drifts, so they all take turns
            for name, measure in [*repeated.items(), *list(once.items())[turn :: args.runs]]:
                runs[name].append(measure())
    cost = {name: median(costs) for name, costs in runs.items()}
    print("Per submission; the median, then each run:")
    for name, each in cost.items():
        walls = " ".join(f"{run.wall:.3f}" for run in runs[name])
        print(f"{name:<22}{each.wall:7.3f} s wall {each.cpu:7.3f} s CPU   {walls}")

    def ratio(first, second):
        return cost[first].wall / cost[second].wall

    targets = Targets()
    if args.otter_python:
        lead = min(ratio("nbgrader", "ten checks"), ratio("otter-grader", "ten checks"))
        targets.at_least("Ten checks: the faster peer's time over ours", lead, 100)
    if args.before:
        for name, limit in (("ten checks", 1), ("earlier lab 1", 1.2)):
            targets.at_most(f"{name}: now over before", ratio(name, f"{name}, before"), limit)
    targets.at_most("Landlock over bubblewrap", ratio("ten checks, Landlock", "ten checks"), 1)
    if large := cost.get("lab 1, large class"):
        memory = large.memory / cost["lab 1"].memory
        targets.at_most("Large class over small: time", ratio("lab 1, large class", "lab 1"), 1.2)
        targets.at_most(f"Large class over small: memory ({large.memory:.0f} MB)", memory, 1.2)
    targets.at_least("Speed on two jobs over one", ratio("lab 1", "lab 1, two jobs"), 1.7)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
