"""What the benchmarks share: measuring a command, the yardstick, and a table of targets."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
# Python as people run it: with its bytecode cache.
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds, user and system, children included
    wall: float
    memory: float  # MB, the peak of the largest process


def run(command: list[str], cwd: Path = ROOT, expect: int = 0) -> Cost:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=ENV, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != expect:
            output.seek(0)
            sys.exit(f"{command} exited {process.returncode}:\n{output.read()[-3000:]}")
    megabyte = 1 << (20 if sys.platform == "darwin" else 10)
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / megabyte)


def median(costs: list[Cost]) -> Cost:
    columns = zip(*((cost.cpu, cost.wall, cost.memory) for cost in costs), strict=True)
    return Cost(*map(statistics.median, columns))


def typical(command: list[str], cwd: Path = ROOT, expect: int = 0, runs: int = 5) -> Cost:
    """The median of several runs, after one that fills the caches on disk."""
    return median([run(command, cwd, expect) for _ in range(runs + 1)][1:])


def trivial(*options: str, runs: int = 5) -> Cost:
    """The yardstick: pytest on one trivial test, in this environment."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_one.py").write_text("def test_one():\n    assert 1 + 1 == 2\n")
        return typical([*PYTEST, *options], Path(folder), runs=runs)


class Targets:
    """Prints each figure beside its target. Exit with `missed`."""

    def __init__(self) -> None:
        self.missed = 0

    def at_most(self, name: str, figure: float, limit: float, unit: str = "x") -> None:
        self._row(name, figure, f"at most {limit:g}", unit, figure <= limit)

    def at_least(self, name: str, figure: float, limit: float, unit: str = "x") -> None:
        self._row(name, figure, f"at least {limit:g}", unit, figure >= limit)

    def _row(self, name: str, figure: float, target: str, unit: str, met: bool) -> None:
        self.missed |= not met
        verdict = "ok" if met else "MISSED"
        print(f"{name:<52}{figure:>8.2f} {unit:<3} {target:<13} {verdict}", flush=True)
