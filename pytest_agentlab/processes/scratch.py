"""The folder and environment that an answer runs in, so that an honest mistake stays there."""

import base64
import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.own_files import DiskFolder, files_below, is_data
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.internals.pytest_private import move_tmp_path

_PRIVATE = re.compile(r"^(GIT|GITHUB|XDG|ACTIONS)_|KEY|TOKEN|SECRET|PASSWORD|_PROXY$", re.I)
_SMALL, _FEW = 1 << 20, 50  # the bytes and files of data that is copied for every answer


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
    patch.setitem(sys.modules, "nest_asyncio", _idle_nest_asyncio())


def _idle_nest_asyncio() -> ModuleType:
    """Notebook users apply it by habit, and no check needs it.

    The real one may not be installed where a class is graded, and it breaks Python from 3.14 on.
    """
    module = module_from_spec(ModuleSpec("nest_asyncio", None))
    vars(module)["apply"] = lambda loop=None: None
    return module


class LabData:
    """A lab's data files. An answer gets copies, so that it cannot change the real ones."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._files: dict[str, list[Path]] = {}  # by the entry of the lab's folder that holds them
        self._small: set[str] = set()
        for entry in filter(is_data, DiskFolder(lab.folder).entries()):
            files = list(files_below(lab.folder / entry))
            if (lab.folder / entry / "__init__.py").exists():  # of a package, only its data
                files = [path for path in files if path.suffix != ".py"]
            self._files[entry] = files
            is_small = len(files) <= _FEW and sum(path.stat().st_size for path in files) <= _SMALL
            if is_small and any(path.suffix != ".py" for path in files):
                self._small.add(entry)

    def copy_to(self, folder: Path, answer: Answer) -> None:
        """Copy the answer's own data too. What is large is copied only if the answer names it."""
        code, lab = "\n".join([answer.source, *answer.modules.values()]), self._lab
        for entry, files in self._files.items():
            is_named = Path(entry).stem in code
            homes = [folder] if is_named or entry in self._small else []
            if entry in code and lab.id in code:  # a path from the course's folder, or a notebook's
                homes += [folder / "labs" / lab.id, folder.parent / "labs" / lab.id]
            for home in homes:
                for path in files:
                    with suppress(FileNotFoundError):  # an editor's file may be gone by now
                        shutil.copyfile(path, _made(home / path.relative_to(lab.folder)))
        for name, content in answer.data.items():
            with suppress(OSError):  # this system may not allow the name
                _made(folder / name).write_bytes(base64.b64decode(content))


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
