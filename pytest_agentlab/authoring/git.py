"""Running git in one folder, whatever repository the caller's environment points at."""

import os
import shutil
import subprocess
from pathlib import Path

from pytest_agentlab.basics.errors import InputError

_ELSEWHERE = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
}


class Git:
    def __init__(self, folder: Path, **environment: str) -> None:
        if not shutil.which("git"):
            raise InputError("git is not installed, or not on the PATH")
        self.folder = folder
        self.environment = {k: v for k, v in os.environ.items() if k not in _ELSEWHERE}
        self.environment |= environment

    def __call__(self, *arguments: str) -> str:
        done = self._run(arguments)
        if done.returncode:
            said = " ".join((done.stderr.strip() or done.stdout).split())
            raise InputError(f"{self.folder}: git {arguments[0]} failed: {said}")
        return done.stdout.strip()

    def succeeds(self, *arguments: str) -> bool:
        return self._run(arguments).returncode == 0

    def _run(self, arguments: tuple[str, ...]) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["git", *arguments],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
