"""A small course that passes its audit, and running `agentlab` in it."""

import contextlib
import os
import subprocess
import textwrap

from click.testing import CliRunner

from pytest_agentlab.cli import main

SOLUTION = '''\
"""A shop."""

import asyncio

# BEGIN SOLUTION
_FREE_FROM = 50
# END SOLUTION


def postage(total: int) -> int:
    """Postage is 5, and nothing from a total of 50."""
    # BEGIN SOLUTION
    return 0 if total >= _FREE_FROM else 5
    # END SOLUTION


class Till:
    def __init__(self) -> None:
        self.taken = 0

    async def take(self, amount: int) -> int:
        """Wait a moment, add the amount, and return all that was taken."""
        # BEGIN SOLUTION
        await asyncio.sleep(amount)
        self.taken += amount
        return self.taken
        # END SOLUTION
'''
CHECKS = '''\
import pytest

from pytest_agentlab import expect


@pytest.mark.task("postage", points=60, hint="Which side is 50 on?")
def test_postage(lab):
    """Charges postage under 50."""
    expect(lab.postage(49), 5)
    expect(lab.postage(50), 0)
    expect(lab.postage(80), 0)


@pytest.mark.task("Till", points=40)
async def test_till(lab, clock):
    """Adds up."""
    till = lab.Till()
    expect([await till.take(2), await till.take(3)], [2, 5])
    expect(clock.elapsed, 5.0)
'''
HIDDEN = '''\
import pytest

from pytest_agentlab import expect


@pytest.mark.task("postage", points=25, hint="Think big.")
def test_large(lab):
    """Is right about any total."""
    confidential = 987654
    expect([lab.postage(confidential), lab.postage(1)], [0, 5])
'''


def handout(*tasks):
    hints = "".join(f"<details><summary>Hint {n}</summary>Try.</details>\n" for n in (1, 2, 3))
    return "# Shop\n" + "".join(f"\n## `{task}`\n\n{hints}" for task in tasks)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


def write_course(folder, lab="01_shop", solution=SOLUTION, checks=CHECKS, hidden=None, tasks=None):
    module = lab[3:]
    files = {
        f"solutions/{lab}/{module}.py": solution,
        f"labs/{lab}/test_{module}.py": checks,
        f"labs/{lab}/README.md": handout(*tasks or ["postage", "Till"]),
    }
    write(folder, files | ({f"solutions/{lab}/test_hidden.py": hidden} if hidden else {}))
    done = agentlab(folder, "build", lab)
    assert done.exit_code == 0, done.output
    return folder


def agentlab(cwd, *arguments):
    with contextlib.chdir(cwd):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def git(cwd, *arguments):
    identity = ["-c", "user.name=student01", "-c", "user.email=student01@example.com"]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(
        ["git", *identity, *map(str, arguments)], cwd=cwd, env=environment, encoding="utf-8"
    ).strip()


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
