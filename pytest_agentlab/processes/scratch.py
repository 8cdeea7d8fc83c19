"""The folder and environment that an answer runs in, so that an honest mistake stays there."""

import os
import re
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

_PRIVATE = re.compile(r"^(GIT|GITHUB|XDG|ACTIONS)_|KEY|TOKEN|SECRET|PASSWORD|_PROXY$", re.I)


class Scratch:
    def __init__(self, root: Path | None = None) -> None:
        self.root = root or Path(tempfile.mkdtemp(prefix="agentlab-")).resolve()
        self.cwd = self.root / "work"
        self.output = self.root / "output"  # what the worker prints
        self.stack = self.root / "stack"  # where it was when it hung or crashed

    def enter(self, patch: pytest.MonkeyPatch, config: pytest.Config) -> None:
        """Move this process in: working directory, home, and every kind of temporary file."""
        # A new folder each time, since a worker that was killed left its files in the last one.
        temporary = Path(tempfile.mkdtemp(prefix="tmp", dir=self.root))
        self.cwd.mkdir(exist_ok=True)
        patch.chdir(self.cwd)
        for name in filter(_PRIVATE.search, list(os.environ)):
            patch.delenv(name)
        for name in ("HOME", "USERPROFILE", "PWD"):
            patch.setenv(name, str(self.cwd))
        for name in ("TMPDIR", "TEMP", "TMP"):
            patch.setenv(name, str(temporary))
        # NumPy would start a spinning thread for each core, all on the check's budget.
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            patch.setenv(name, "1")
        # Git looks for a repository in every parent folder, and the temporary one may be in one.
        patch.setenv("GIT_CEILING_DIRECTORIES", str(self.root))
        patch.setattr(tempfile, "tempdir", str(temporary))
        if factory := getattr(config, "_tmp_path_factory", None):
            patch.setattr(factory, "_basetemp", temporary)

    def remove(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        if self.root.exists():  # the answer, or git, left something read-only
            for folder, folders, files in os.walk(self.root):
                for path in (Path(folder, name) for name in folders + files):
                    with suppress(OSError):
                        if not path.is_symlink() and (path.is_dir() or os.name == "nt"):
                            path.chmod(stat.S_IRWXU)
            shutil.rmtree(self.root, ignore_errors=True)
