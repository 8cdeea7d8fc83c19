"""Time `agentlab grade` on lab 1: beside its peers, on a larger class, and on two jobs.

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
from functools import partial
from pathlib import Path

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


def answers():
    """A class: 40 right answers, 40 wrong ones and 20 with some of their tasks still to do."""
    solution, chance = Solution.read(LAB.solution_path), random.Random(0)
    right, wrong = (
        [Overlay.read(path, solution).source for path in sorted(folder.glob("*.py"))]
        for folder in (LAB.solution_folder / "right", LAB.solution_folder / "wrong")
    )
    tasks = [part.path for part in functions(ast.parse(LAB.manifest.stub).body) if part.todo]

    def unfinished(written):
        tree = ast.parse(solution.source)
        for part in functions(tree.body):
            if part.path in tasks[written:]:
                part.node.body = ast.parse("raise NotImplementedError").body
        return ast.unparse(tree)

    mix = [("right", source) for source in chance.choices([solution.source, *right], k=40)]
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


def ours(folder, jobs):
    """Per submission, but for the memory, which is the parent's peak."""
    with tempfile.TemporaryDirectory() as scratch:
        out, peak = Path(scratch, "out"), Path(scratch, "peak")
        arguments = ["grade", folder, "--lab", LAB.id, "--out", out, "--jobs", jobs, peak]
        cost = run([sys.executable, "-c", AGENTLAB, *map(str, arguments)])
        rows = list(csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines()))
        for row in rows:
            full = row["score"] == row["max_score"]
            if row["status"] != "graded" or full != row["student"].endswith("right"):
                sys.exit(f"a wrong grade: {row}")
        return Cost(cost.cpu / len(rows), cost.wall / len(rows), int(peak.read_text()) / 1024)


def theirs(prepare, python, folder, size):
    def clocks():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime, time.perf_counter()

    cases = [peers.VARIANTS[n % len(peers.VARIANTS)] for n in range(size)]
    grade = prepare(python, folder, [edit for edit, _ in cases])
    before, scores, after = clocks(), grade(), clocks()
    if scores != [score for _, score in cases]:
        sys.exit(f"{prepare.__name__} gave other scores than expected: {scores}")
    return Cost((after[0] - before[0]) / size, (after[1] - before[1]) / size, 0)


def show(name, cost):
    memory = f"  parent {cost.memory:.1f} MB" if cost.memory else ""
    print(f"{name:<44}{cost.wall:7.3f} s wall {cost.cpu:7.3f} s CPU{memory}", flush=True)
    return cost


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--nbgrader-python", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--otter-python", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--peer-size", type=int, default=CLASS, help="submissions for each peer")
    parser.add_argument("--large", type=int, default=1000, help="the larger class; 0 skips it")
    parser.add_argument("--runs", type=int, default=3, help="of the class of 100, at least")
    args = parser.parse_args()
    if bool(args.nbgrader_python) != bool(args.otter_python):
        parser.error("give both peers' interpreters, or neither")
    if not best_isolation().bubblewrap:
        sys.exit(f"this measures grading in bubblewrap, but there is only: {best_isolation()}")
    targets, mix = Targets(), answers()
    print("Per submission:")
    with tempfile.TemporaryDirectory() as scratch:
        small = write_class(Path(scratch, "small"), mix, CLASS)
        many = write_class(Path(scratch, "large"), mix, args.large)
        others = [(f"agentlab, {args.large:,} answers, one job", "large", partial(ours, many, 1))]
        others *= bool(args.large)
        for prepare, python, package in [
            (peers.nbgrader, args.nbgrader_python, "nbgrader"),
            (peers.otter_api, args.otter_python, "otter-grader"),
            (peers.pytest, args.nbgrader_python, "pytest"),
        ] * bool(args.otter_python):
            name = f"{prepare.__name__} {peers.version(python, package)}, {args.peer_size} answers"
            measure = partial(theirs, prepare, python, Path(scratch, package), args.peer_size)
            others.append((name, package, measure))
        # A shared machine's speed drifts, so the class of 100 runs again between the others.
        pairs, costs = [(ours(small, 1), ours(small, 2))], {}
        for name, key, measure in others:
            costs[key] = show(name, measure())
            pairs.append((ours(small, 1), ours(small, 2)))
        pairs += [(ours(small, 1), ours(small, 2)) for _ in range(args.runs - len(pairs))]
    one = show(f"agentlab, {CLASS} answers, one job", median([pair[0] for pair in pairs]))
    print("  its runs:", *(f"{pair[0].wall:.3f}" for pair in pairs))
    two = show(f"agentlab, {CLASS} answers, two jobs", median([pair[1] for pair in pairs]))
    print()
    if args.otter_python:
        faster = min(costs["nbgrader"].wall, costs["otter-grader"].wall)
        targets.at_least("The faster peer's time over ours", faster / one.wall, 10)
        bare = costs["pytest"].wall / one.wall
        print(f"{'Bare pytest, on ten checks, over ours':<52}{bare:>8.2f} x")
    if large := costs.get("large"):
        targets.at_most("Time per submission, large class over small", large.wall / one.wall, 1.2)
        targets.at_most("Parent's memory, large class over small", large.memory / one.memory, 1.2)
    targets.at_least("Speed on two jobs over one", one.wall / two.wall, 1.7)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
