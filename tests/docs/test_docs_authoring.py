"""docs/writing-labs.md, followed from top to bottom in an empty folder."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from authoring_kit import agentlab, edit, handout, write

PAGE = Path(__file__).parents[2] / "docs" / "writing-labs.md"
BLOCK = re.compile(r"^(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.slow
def test_the_page_takes_an_instructor_from_nothing_to_a_released_lab(tmp_path):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull}
    folder, screens = tmp_path / "course", []
    folder.mkdir()
    for name, language, text in BLOCK.findall(PAGE.read_text(encoding="utf-8")):
        if name:
            write(folder, {name: text})
        elif language == "text":
            assert text in screens[-1]
        for program, *arguments in map(shlex.split, text.splitlines() if language == "sh" else []):
            if program == "cd":
                folder = (folder / arguments[0]).resolve()
                continue
            if program == "rm":
                for argument in arguments:
                    (folder / argument).unlink()
                continue
            command = [shutil.which(program, path=path), *arguments]
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
            )
            assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
            screens.append(done.stdout)
    graded, diff = screens[-3:-1]
    assert "100/100" in graded
    assert "+    return year % 4 == 0" in diff
    assert "year % 4" not in (folder / "labs/01_leap/leap.py").read_text()


@pytest.mark.slow
def test_the_example_of_edges_kills_every_addition_and_tame_inputs_do_not(tmp_path):
    blocks = BLOCK.findall(PAGE.with_name("edges.md").read_text(encoding="utf-8"))
    write(tmp_path, {name: text for name, _, text in blocks})
    write(tmp_path, {"labs/01_lessons/README.md": handout("remember")})
    agentlab(tmp_path, "build")
    done = agentlab(tmp_path, "audit", "--jobs=1")
    assert done.exit_code == 0, done.output
    assert "ok   additions      5: 5 killed" in done.output

    checks = tmp_path / "labs/01_lessons/test_lessons.py"
    edit(checks, '@always(lesson=texts("Run the tests."))\n', "")
    assert "tip  additions      5: 4 killed" in agentlab(tmp_path, "audit", "--jobs=1").output
