"""Compare this version's verdicts with an earlier one's, on every right and wrong answer.

    python benchmarks/verdicts.py CHECKOUT PYTHON [LAB ...]

CHECKOUT is the earlier version's repository, and PYTHON has that version installed. Both versions
grade that repository's labs; this one does so with forked workers, and again with spawned ones.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import Lab, find_lab, find_labs


def write_answers(lab: Lab, folder: Path) -> None:
    solution = Solution.read(lab.solution_path)
    sources = {"stub": lab.stub, "solution": solution.source}
    for path in [*lab.solution_folder.glob("right/*.py"), *lab.solution_folder.glob("wrong/*.py")]:
        sources[f"{path.parent.name}-{path.stem}"] = Overlay.read(path, solution).source
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(source, encoding="utf-8")


def verdicts(python: str, lab: Lab, answers: Path, worker: str) -> dict[str, list[object]]:
    with tempfile.TemporaryDirectory() as out:
        command = ["-P", "-m", "pytest_agentlab", "grade", answers, "--lab", lab.id, "--out", out]
        env = os.environ | {"AGENTLAB_WORKER": worker}
        subprocess.run([python, *command], cwd=lab.course, env=env, check=True, capture_output=True)
        results = [json.loads(path.read_bytes()) for path in Path(out).glob("*/*/result.json")]
    return {result["student"]: essentials(result) for result in results}


def essentials(result: dict) -> list[object]:
    checks = [check for task in result["labs"][0]["tasks"] for check in task["checks"]]
    return [result["status"], result["score"], *((c["id"], c["status"]) for c in checks)]


def main() -> int:
    course, before_python, *names = sys.argv[1:]
    course_path, differences = Path(course).resolve(), 0
    for lab in [find_lab(course_path, name) for name in names] or find_labs(course_path):
        with tempfile.TemporaryDirectory() as folder:
            write_answers(lab, Path(folder))
            before = verdicts(os.path.abspath(before_python), lab, Path(folder), "fork")
            for worker in ("fork", "spawn"):
                now = verdicts(sys.executable, lab, Path(folder), worker)
                changed = sorted(name for name in before if now.get(name) != before[name])
                print(f"{lab.id}, {worker}: {len(changed)} of {len(before)} differ", flush=True)
                for name in changed:
                    print(f"  {name}: {[x for x in now.get(name, []) if x not in before[name]]}")
                differences += len(changed)
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
