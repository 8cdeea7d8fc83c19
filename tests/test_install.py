"""Installing the plugin changes nothing in a project that does not use it."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow
FIXTURES = ["clock", "git_repo", "lab", "model_server", "script"]


def run(folder, *options):
    command = [sys.executable, "-m", "pytest", "-q", *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_project_with_warnings_as_errors_still_runs(tmp_path):
    """pytest-asyncio, which we depend on, warns about a setting that such a project lacks."""
    (tmp_path / "pytest.ini").write_text("[pytest]\nfilterwarnings = error\n")
    (tmp_path / "test_a.py").write_text("def test_a(): pass\n")
    run(tmp_path)


@pytest.mark.parametrize("order", [("other", "agentlab"), ("agentlab", "other")])
def test_another_plugins_fixture_of_the_same_name_is_kept(tmp_path, order):
    """pytest-git has a `git_repo`, for one."""
    fixtures = (f"@pytest.fixture\ndef {name}(): return '{name}'\n" for name in FIXTURES)
    (tmp_path / "other.py").write_text("import pytest\n" + "".join(fixtures))
    names = ", ".join(FIXTURES)
    (tmp_path / "test_a.py").write_text(f"def test_a({names}): assert [{names}] == {FIXTURES}\n")
    run(tmp_path, "-p", order[0], "-p", order[1])
