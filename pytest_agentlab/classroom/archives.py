"""The files of a submission, read from folders and zips without unpacking them into a folder."""

import os
import posixpath
import re
import shutil
import stat
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from pytest_agentlab.basics.encodings import IN_ZIP_NAMES, announced_encoding, is_utf8
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import cut

# For one student, through every level of nesting.
MOST_FILES = 100_000
MOST_BYTES = 4 << 30  # unpacked, going by the sizes that the archives state
MOST_ZIPPED = 2 << 30
MOST_READ = 256 << 20  # of the files that might be the answer
MOST_DEPTH = 4

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "venv"}
_CLUTTER |= {"thumbs.db", "desktop.ini"}
_ENVIRONMENT = {"bin", "etc", "include", "lib", "lib64", "library", "man", "scripts", "share"}
_MARKS_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".pages", ".whl", ".jar", ".npz")
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


class Refused(InputError):
    """The whole submission is refused, whatever else it holds."""


@dataclass(frozen=True, slots=True)
class File:
    name: str  # its path in the submission, with forward slashes
    source: Path | zipfile.ZipInfo
    archive: zipfile.ZipFile | None = None

    @property
    def size(self) -> int:
        source = self.source
        return source.lstat().st_size if isinstance(source, Path) else source.file_size

    @property
    def mode(self) -> int:
        source = self.source
        if isinstance(source, Path):
            return source.lstat().st_mode
        linked = stat.S_ISLNK(source.external_attr >> 16)
        return stat.S_IFDIR if source.is_dir() else stat.S_IFLNK if linked else stat.S_IFREG

    def read(self, limit: int) -> bytes:
        with self._explained(), self._open() as file:
            return file.read(limit)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """A member is copied, since each step back in it would unpack it again from its start."""
        with tempfile.SpooledTemporaryFile(8 << 20) if self.archive else self._open() as stream:
            if self.archive:
                with self._explained(), self._open() as member:
                    shutil.copyfileobj(member, stream)
            yield stream

    def _open(self) -> IO[bytes]:
        if isinstance(self.source, Path):
            return self.source.open("rb")
        assert self.archive
        if self.source.flag_bits & 1:
            raise InputError(f"{self.name} is protected by a password.")
        # zipfile puts no bound on what the other methods unpack in one step.
        if self.source.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{self.name} is compressed in an unusual way; use an ordinary zip.")
        return self.archive.open(self.source)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or "it is damaged"
            raise InputError(f"{self.name} cannot be read: {cause}.") from None


def is_clutter(name: str) -> bool:
    """Whether a tool made this file or folder: checkpoints, `._*`, `.git` and the like."""
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def leaves(name: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:/|\.\.(/|$)", posixpath.normpath(name)))


def on_disk(paths: Iterable[Path]) -> list[File]:
    """Names that were unzipped without conversion are still in the zip's own encoding."""
    raw = {path: os.fsencode(path.name) for path in paths}
    names = _decoded_names(raw.values())
    return [File(name, path) for name, path in zip(names, raw, strict=True)]


def members(stream: IO[bytes], name: str, most: int) -> list[File]:
    """The files of a zip. Past `most` of them, it is refused before its index is read."""
    try:
        end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
        if end and (end[4] > most or end[5] > 400 * max(most, 1000)):  # entries, and their bytes
            raise Refused(f"{name} takes the number of files past the limit of {MOST_FILES:,}.")
        archive = zipfile.ZipFile(stream)
    except _DAMAGE:
        raise InputError(f"{name} is a damaged or cut-off zip.") from None
    entries = [info for info in archive.infolist() if info.filename]
    names = [name.replace("\\", "/") for name in _decoded_names(map(_stored_name, entries))]
    return [File(posixpath.normpath(n), e, archive) for n, e in zip(names, entries, strict=True)]


def _stored_name(info: zipfile.ZipInfo) -> bytes:
    """zipfile reads an unmarked name as CP437, as the standard says and most tools ignore."""
    marked = info.flag_bits & 0x800 or info.filename != info.orig_filename
    return info.filename.encode("utf-8" if marked else "cp437")


def _decoded_names(names: Iterable[bytes]) -> list[str]:
    """One name is too short to show its encoding, so all that are not UTF-8 are judged together."""
    names = list(names)
    foreign = {name: None for name in names if not is_utf8(name)}
    encoding = announced_encoding(b" ".join(foreign), "some file names", IN_ZIP_NAMES)
    texts = (name.decode(encoding if name in foreign else "utf-8", "replace") for name in names)
    return [unicodedata.normalize("NFC", text) for text in texts]


class Walk:
    """One pass over one student's files, within the limits."""

    def __init__(self) -> None:
        self.problems: list[str] = []  # about files that could not be opened
        self._files = self._bytes = self._zipped = self._read = 0

    def files(
        self, entries: Iterable[File], inside: str = "", depth: int = 0
    ) -> Iterator[tuple[File, bytes]]:
        """Each ordinary file with its first bytes, opening folders and zips on the way."""
        for file in self._admitted(list(entries), inside):
            try:
                head = self.read(file, 512)
                if head.startswith(b"PK\x03\x04") and not file.name.lower().endswith(_DOCUMENTS):
                    yield from self._unzip(file, depth + 1)
                else:
                    yield file, head
            except Refused:
                raise
            except InputError as error:
                self.problems.append(str(error))

    def read(self, file: File, limit: int) -> bytes:
        self._read += min(file.size, limit)
        if self._read > MOST_READ:
            raise Refused(f"The files to search are past the size limit of {MOST_READ >> 20} MB.")
        return file.read(limit)

    def _unzip(self, file: File, depth: int) -> Iterator[tuple[File, bytes]]:
        if depth > MOST_DEPTH:
            raise Refused(f"Zips are nested past the limit of {MOST_DEPTH} levels.")
        self._zipped += file.size
        if self._zipped > MOST_ZIPPED:
            raise Refused(f"The zips are past the size limit of {MOST_ZIPPED >> 30} GB.")
        with file.seekable() as stream:
            found = members(stream, file.name, MOST_FILES - self._files)
            yield from self.files(found, f"{file.name}/", depth)

    def _admitted(self, entries: list[File], inside: str) -> list[File]:
        """The ordinary files among `entries`, once all of them have passed the limits."""
        files = [file for entry in entries for file in self._expand(entry, entry)]
        self._count(0, sum(file.size for file in files))
        for file in files:
            if leaves(file.name):
                raise Refused(f"The path {cut(file.name, 200)} leaves the submission's folder.")
        environments = {
            "/".join(parts[:index])
            for parts in (file.name.split("/") for file in files if "conda-meta" in file.name)
            for index, part in enumerate(parts)
            if part == "conda-meta"
        } | {posixpath.dirname(file.name) for file in files if file.name.endswith("pyvenv.cfg")}
        kept = [file for file in files if not _is_ignored(file.name, environments)]
        for file in kept:
            if stat.S_ISLNK(file.mode) and file.archive:
                target = file.read(4096).decode(errors="replace")
                if leaves(posixpath.join(posixpath.dirname(file.name), target)):
                    raise Refused(f"The link {file.name} leaves the submission's folder.")
        ordinary = (replace(f, name=inside + f.name) for f in kept if stat.S_ISREG(f.mode))
        return sorted(ordinary, key=lambda file: file.name)

    def _expand(self, entry: File, top: File) -> Iterator[File]:
        self._count(1, 0)
        if not isinstance(entry.source, Path) or not isinstance(top.source, Path):
            yield entry
        elif stat.S_ISLNK(mode := entry.mode):
            home = os.path.realpath(top.source)
            if entry is top or not Path(os.path.realpath(entry.source)).is_relative_to(home):
                raise Refused(f"The link {entry.name} leaves the submission's folder.")
        elif not stat.S_ISDIR(mode):
            yield entry
        elif entry.name.count("/") > 100:
            raise Refused("Folders are nested past the limit of 100 levels.")
        else:
            children = on_disk(entry.source.iterdir())
            environment = any(child.name in _MARKS_ENVIRONMENT for child in children)
            for child in sorted(children, key=lambda child: child.name):
                if not (is_clutter(child.name) or environment and _is_installed(child.name)):
                    name = posixpath.join(entry.name, child.name)
                    yield from self._expand(replace(child, name=name), top)

    def _count(self, files: int, size: int) -> None:
        self._files += files
        self._bytes += size
        if self._files > MOST_FILES:
            raise Refused(f"The number of files is past the limit of {MOST_FILES:,}.")
        if self._bytes > MOST_BYTES:
            raise Refused(f"The unpacked size is past the limit of {MOST_BYTES >> 30} GB.")


def _is_installed(name: str) -> bool:
    """Whether this is an environment's own folder. The work may lie beside it."""
    return name.lower() in _ENVIRONMENT


def _is_ignored(name: str, environments: set[str]) -> bool:
    parts = name.split("/")
    return any(
        is_clutter(part) or (_is_installed(part) and "/".join(parts[:index]) in environments)
        for index, part in enumerate(parts)
    )
