"""What a term's other commands cost beside a first grading, for 100 and 1,000 students."""

import os
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from classroom import LAB, answers
from measure import Targets, run

from pytest_agentlab.term.attempts import open_results
from pytest_agentlab.term.copies import alike


def costs(size: int, folder: Path) -> dict[str, float]:
    """Seconds of CPU. Each answer has a line of its own, so that no two are the same."""
    mix, out = answers(), folder / "results"
    with zipfile.ZipFile(folder / "class.zip", "w") as download:
        for n in range(size):
            own = f"STUDENT = [{n}, {n + 1}, {n + 2}] * {n}\n"
            download.writestr(f"s{n}_{1000 + n}_{50000 + n}_retry.py", f"{mix[n % 100][1]}\n{own}")
    tables = {
        "canvas": ["Student,ID,Lab (1)", *(f"s{n},{1000 + n}," for n in range(size))],
        "moodle": ["Identifier,Full name,Grade,Maximum Grade"],
    }
    tables["moodle"] += [f"Participant {n + 1},s{n},,100" for n in range(size)]

    def agentlab(*arguments: object) -> float:
        return run([sys.executable, "-m", "pytest_agentlab", *map(str, arguments)]).cpu

    grade = ["grade", folder / "class.zip", "--lab", LAB.id, "--out", out]
    found = {"first grading": agentlab(*grade), "unchanged re-run": agentlab(*grade)}
    with open_results(out) as results:
        start = time.process_time()
        alike({attempt.id: attempt.prints for attempt in results.attempts})
        found["search for copies"] = time.process_time() - start
    for platform, lines in tables.items():
        (table := folder / f"{platform}.csv").write_text(os.linesep.join(lines))
        outputs = [f"--out={folder / platform}-up.csv", f"--feedback={folder / platform}.zip"]
        found[f"export {platform}"] = agentlab("export", platform, out, table, *outputs)
    found["gradebook"] = agentlab("gradebook", out, f"--out={folder / 'term.csv'}")
    return found


def main() -> int:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = costs(100, Path(first)), costs(1000, Path(second))
    targets, whole = Targets(), large.pop("first grading")
    growth = whole / small["first grading"]
    print(f"First grading of 1,000: {whole:.0f} s, {growth:.1f} times that of 100")
    for name, cost in large.items():
        targets.at_most(f"{name}, of the first grading", 100 * cost / whole, 10, "%")
        targets.at_most(f"{name}, 1,000 over 100", cost / small[name], 15)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
