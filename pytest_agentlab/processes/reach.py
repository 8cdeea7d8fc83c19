"""What an isolated answer may read: the system, Python and this package."""

import os
import site
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_agentlab.basics.files import PACKAGE

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store")
_ETC = (
    *("alternatives", "gitconfig", "group", "hosts", "ld.so.cache", "localtime", "mime.types"),
    *("nsswitch.conf", "os-release", "passwd", "pki/ca-trust", "pki/tls/certs", "ssl/certs"),
    f"python3.{sys.version_info.minor}",
)
# Never a whole prefix: a virtual environment may be the course's own folder.
_PREFIX = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg", "share/git-core", "share/zoneinfo")


def readable(private: Iterable[Path]) -> tuple[list[Path], set[Path]]:
    """The paths to show, and the paths to hide even where they lie inside those."""
    hidden = {path.resolve() for path in (*private, Path(tempfile.gettempdir()))}
    prefixes = {sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix}
    wanted = [Path("/", name) for name in _SYSTEM] + [Path("/etc", name) for name in _ETC]
    wanted += [Path(prefix, name) for prefix in prefixes for name in _PREFIX]
    wanted += [PACKAGE, *map(Path, package_folders())]
    return [path for path in wanted if path.exists() and path.resolve() not in hidden], hidden


def around(paths: Iterable[Path], hidden: set[Path]) -> Iterator[Path]:
    """The same files as `paths` without `hidden`, for Landlock, which can only allow."""
    for path in paths:
        if any(path in secret.parents for secret in hidden):
            yield from around((each for each in path.iterdir() if not each.is_symlink()), hidden)
        elif path not in hidden:
            yield path


def package_folders() -> list[str]:
    """Where packages are installed outside Python's own folders. A course is no such place."""
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    paths += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    folders = [os.path.abspath(path) for path in paths if path]
    return [path for path in folders if not os.path.isdir(os.path.join(path, "labs"))]
