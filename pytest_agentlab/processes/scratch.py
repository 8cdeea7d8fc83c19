"""The folder and environment that an answer runs in, so that an honest mistake stays there."""

import os
import re
import tempfile
from pathlib import Path

import pytest

from pytest_agentlab.internals.pytest_private import move_tmp_path

_PRIVATE = re.compile(r"^(GIT|GITHUB|XDG|ACTIONS)_|KEY|TOKEN|SECRET|PASSWORD|_PROXY$", re.I)


def make_folders(root: Path) -> Path:
    """Make the folders inside `root`, and return the one to work in."""
    for name in ("work", "tmp"):
        (root / name).mkdir(exist_ok=True)
    return root / "work"


def enter_scratch(root: Path, patch: pytest.MonkeyPatch, config: pytest.Config) -> None:
    """Move this process's working folder, home and temporary files into `root`."""
    cwd, temporary = make_folders(root), root / "tmp"
    patch.chdir(cwd)
    for name in filter(_PRIVATE.search, list(os.environ)):
        patch.delenv(name)
    for name in ("HOME", "USERPROFILE", "PWD"):
        patch.setenv(name, str(cwd))
    for name in ("TMPDIR", "TEMP", "TMP"):
        patch.setenv(name, str(temporary))
    # NumPy would start a spinning thread for each core, all on the check's budget.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        patch.setenv(name, "1")
    # Git looks for a repository in every parent folder, and the temporary one may be in one.
    patch.setenv("GIT_CEILING_DIRECTORIES", str(root))
    patch.setattr(tempfile, "tempdir", str(temporary))
    move_tmp_path(patch, config, temporary)
