"""A ten-check version of lab 1, set up for this package, nbgrader, otter-grader and bare pytest.

Each of the four functions writes the lab and its submissions, untimed, and returns what grades
them one at a time. The three graders each get the notebook that they hand out, filled in.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

GIVEN = '''import asyncio, random, re
from concurrent.futures import ThreadPoolExecutor

async def run_with_retry(task, retries=5, base=2.0):
    failures = 0
    while True:
        try:
            return await task(), failures + 1
        except Exception as error:
            failures += 1
            if not should_retry(classify_error(error), failures, retries):
                return None, failures
            await asyncio.sleep(get_retry_delay(failures, base))

def drive(errors, retries=5, base=0.001):
    """Raise each error in turn, then succeed. Uses a thread: a kernel's loop is already busy."""
    async def task():
        if errors:
            raise errors.pop(0)
        return "done"
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, run_with_retry(task, retries, base)).result()
'''
TODOS = {  # name: (parameters, reference body)
    "sanitize_error_message": (
        "text",
        r"""text = re.sub(r"sk-[\w.-]{20,}", "[KEY]", text)
text = re.sub(r"(?i)(bearer\s+|token[=:]\s*)[\w.-]{20,}", r"\1[TOKEN]", text)
return text[:500]""",
    ),
    "classify_error": (
        "error",
        '''text = str(error).lower()
if "400" in text and "concurrent" in text:
    return "concurrency"
if "429" in text or "rate limit" in text:
    return "rate_limit"
if "401" in text or "unauthorized" in text:
    return "auth"
return "transient" if isinstance(error, (ConnectionError, TimeoutError)) else "permanent"''',
    ),
    "get_retry_delay": (
        "failures, base=2.0, cap=32.0",
        "return min(base * 2 ** (failures - 1), cap) * random.uniform(0.8, 1.2)",
    ),
    "should_retry": (
        "kind, failures, retries=5",
        'return kind not in ("auth", "permanent") and failures <= retries',
    ),
    "decide_recovery": (
        "failures, dirty=False, optional=True",
        '''if dirty and failures >= 2:
    return "rollback"
return "retry" if failures < 5 else "skip" if optional else "escalate"''',
    ),
}
TESTS = {  # name: (TODO it belongs to, expression worth one point)
    "masks": (
        "sanitize_error_message",
        "\"zzz\" not in sanitize_error_message(f\"sk-{24 * 'z'} Bearer {24 * 'z'}\")",
    ),
    "truncates": ("sanitize_error_message", 'len(sanitize_error_message("x" * 900)) == 500'),
    "statuses": (
        "classify_error",
        "[classify_error(Exception(m)) for m in "
        '("400 concurrent", "429", "401")] == ["concurrency", "rate_limit", "auth"]',
    ),
    "timeouts": ("classify_error", 'classify_error(TimeoutError()) == "transient"'),
    "doubles": ("get_retry_delay", "12.8 <= get_retry_delay(4) <= 19.2"),
    "capped": ("get_retry_delay", "25.6 <= get_retry_delay(9) <= 38.4"),
    "recovers": ("should_retry", 'drive([ConnectionError()] * 2) == ("done", 3)'),
    "gives_up": ("should_retry", "drive([ConnectionError()] * 9, retries=3) == (None, 4)"),
    "auth_stops": (
        "should_retry",
        '[drive([e])[1] for e in (Exception("401"), ConnectionError())] == [1, 2]',
    ),
    "ladder": (
        "decide_recovery",
        "[decide_recovery(*a) for a in ((1,), (2, True), (6,), "
        '(6, False, False))] == ["retry", "rollback", "skip", "escalate"]',
    ),
}
BLANK = None
VARIANTS = [  # ((text, its replacement) in the reference bodies, expected score)
    (("", ""), 10),
    (BLANK, 0),
    (("[:500]", ""), 9),
    ((", TimeoutError)", ",)"), 9),
    (("2 ** (failures - 1)", "failures"), 8),
    (("<= retries", "< retries"), 9),
    (('"auth", "permanent"', '"permanent",'), 9),
    (("dirty and", "False and"), 9),
]
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
VERSION = "import sys, importlib.metadata as m; print(m.version(sys.argv[1]))"
OTTER_LOOP = """import json, sys
from otter.api import grade_submission
print(json.dumps([grade_submission(p, sys.argv[1], quiet=True).total for p in sys.argv[2:]]))"""


def define(name, body):
    return f"def {name}({TODOS[name][0]}):\n" + textwrap.indent(body, "    ")


def answer(name, edit):
    return define(
        name, "raise NotImplementedError" if edit is BLANK else TODOS[name][1].replace(*edit)
    )


def cell(source, kind="code", **metadata):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": metadata, **extra}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_notebook(path, cells):
    cells = [{**c, "id": f"c{i}"} for i, c in enumerate(cells)]
    notebook = {"cells": cells, "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 5}
    write(path, json.dumps(notebook))


def submit(released, target, edit):
    """Fill in the student version that the tool generated; a blank one is handed in as it is."""
    notebook = json.loads(released.read_text(encoding="utf-8"))
    notebook["cells"].append(cell(f"STUDENT = {str(target)!r}") | {"id": "own"})  # no two alike
    for item in notebook["cells"]:
        found = re.match(r"def (\w+)", "".join(item["source"]))
        if found and found[1] in TODOS and edit is not BLANK:
            item["source"] = answer(found[1], edit)
    return write(target, json.dumps(notebook))


def run(python, cwd, *args, ok=(0,)):
    """Run PYTHON with a private home, so that no user setting or pytest plugin takes part."""
    env = {
        "PATH": os.path.dirname(python) + os.pathsep + os.environ["PATH"],
        "HOME": str(cwd),
        "PYTHONUTF8": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    done = subprocess.run(
        [python, *map(str, args)],
        cwd=cwd,
        env=env,
        text=True,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    if done.returncode not in ok:
        sys.exit(f"{args[:3]} exited {done.returncode}:\n{(done.stdout + done.stderr)[-3000:]}")
    return done.stdout


def agentlab(python, root, edits):
    solution = [define(n, f"# BEGIN SOLUTION\n{b}\n# END SOLUTION") for n, (_, b) in TODOS.items()]
    checks = ["import pytest"]
    for name, (todo, check) in TESTS.items():
        check = re.sub(rf"\b({'|'.join(TODOS)}|drive)\(", r"lab.\1(", check)
        marker = f"@pytest.mark.task({todo!r}, points=1)"
        checks.append(f"{marker}\ndef test_{name}(lab):\n    assert {check}")
    write(root / "solutions/01_ten/ten.py", "\n\n".join([GIVEN, *solution]) + "\n")
    write(root / "labs/01_ten/test_ten.py", "\n\n".join(checks) + "\n")
    run(python, root, "-m", "pytest_agentlab", "build")
    for i, edit in enumerate(edits):
        submit(root / "notebooks/01_ten.ipynb", root / f"class/s{i:05}.ipynb", edit)

    def grade():
        with tempfile.TemporaryDirectory() as out:
            options = ["--lab", "01_ten", "--out", out, "--jobs", "1"]
            run(python, root, "-m", "pytest_agentlab", "grade", "class", *options)
            rows = csv.DictReader(Path(out, "grades.csv").read_text("utf-8-sig").splitlines())
            return [float(row["score"]) for row in rows]

    return grade


def nbgrader(python, root, edits):
    def tagged(source, name, grade=False, solution=False):
        tags = {
            "schema_version": 3,
            "grade_id": name,
            "grade": grade,
            "solution": solution,
            "locked": not solution,
            "task": False,
            **({"points": 1} if grade else {}),
        }
        return cell(source, nbgrader=tags)

    cells = [tagged(GIVEN, "given")]
    cells += [
        tagged(define(n, f"### BEGIN SOLUTION\n{body}\n### END SOLUTION"), n, solution=True)
        for n, (_, body) in TODOS.items()
    ]
    cells += [tagged(f"assert {check}", n, grade=True) for n, (_, check) in TESTS.items()]
    write_notebook(root / "source/lab/lab.ipynb", cells)
    run(python, root, "-m", "nbgrader", "generate_assignment", "lab")
    for i, edit in enumerate(edits):
        submit(root / "release/lab/lab.ipynb", root / f"submitted/s{i:05}/lab/lab.ipynb", edit)

    def grade():
        run(python, root, "-m", "nbgrader", "autograde", "lab")
        run(python, root, "-m", "nbgrader", "export")
        rows = csv.DictReader((root / "grades.csv").read_text().splitlines())
        return [float(row["score"]) for row in sorted(rows, key=lambda row: row["student_id"])]

    return grade


def otter_api(python, root, edits):
    config = "# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false\ntests: {ok_format: false}"
    cells = [cell(config, "raw"), cell(GIVEN)]
    for name, (_, body) in TODOS.items():
        cells += [
            cell(f"# BEGIN QUESTION\nname: {name}\npoints: {{each: 1}}", "raw"),
            cell("# BEGIN SOLUTION", "raw"),
            cell(define(name, f"# BEGIN SOLUTION\n{body}\n# END SOLUTION")),
            cell("# END SOLUTION", "raw"),
            cell("# BEGIN TESTS", "raw"),
        ]
        for test, (todo, check) in TESTS.items():
            if todo == name:
                uses = "drive" if "drive(" in check else name
                cells.append(cell(f"def test_{test}({uses}):\n    assert {check}"))
        cells += [cell("# END TESTS", "raw"), cell("# END QUESTION", "raw")]
    write_notebook(root / "lab.ipynb", cells)
    run(python, root, "-m", "otter", "assign", "lab.ipynb", "dist")
    bundle = next(root.glob("dist/autograder/*.zip"))
    paths = [
        submit(root / "dist/student/lab.ipynb", root / f"s{i:05}/lab.ipynb", edit)
        for i, edit in enumerate(edits)
    ]

    def grade():
        return json.loads(run(python, root, "-c", OTTER_LOOP, bundle, *paths).splitlines()[-1])

    return grade


def pytest(python, root, edits):
    tests = [f"def test_{name}():\n    assert {check}\n" for name, (_, check) in TESTS.items()]
    folders = [root / f"s{i:05}" for i in range(len(edits))]
    for folder, edit in zip(folders, edits, strict=True):
        write(folder / "lab.py", "\n\n".join([GIVEN] + [answer(name, edit) for name in TODOS]))
        write(folder / "test_lab.py", "\n\n".join(["from lab import *"] + tests))
    run(python, root, "-m", "pytest", "--version")  # warm the file cache, as authoring does above

    def one(folder):
        output = run(python, folder, "-m", "pytest", "-q", "-rp", "test_lab.py", ok=(0, 1))
        return len(re.findall(r"^PASSED ", output, flags=re.M))

    return lambda: [one(folder) for folder in folders]


def version(python, package):
    return run(python, os.curdir, "-c", VERSION, package).strip()
