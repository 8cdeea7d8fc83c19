"""Crashes shows what a killed process would leave, whichever API wrote the files."""

import asyncio
import errno
import io
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from os import replace

import pytest

from pytest_agentlab.sim.crash import Crashes

OLD, NEW = b"old content", b"NEW CONTENT"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "disk/plan").write_bytes(OLD)
    return tmp_path / "disk/plan"


def contents(path, write):
    with Crashes(path.parent) as crashes:
        write(path)
    assert path.read_bytes() == NEW
    return {crash.files.get("plan") for crash in crashes}


def with_pathlib(path):
    path.write_bytes(NEW)


def with_os(path):
    descriptor = os.open(path, os.O_WRONLY)
    os.write(descriptor, NEW)
    os.close(descriptor)


def with_print(path):
    with open(path, "w") as file:
        print(NEW.decode(), end="", file=file)


def with_a_class(path):
    io.FileIO(path, "w").write(NEW)


def with_shutil(path):
    path.with_name("new").write_bytes(NEW)
    shutil.copyfile(path.with_name("new"), path)


def overwriting(path):
    with open(path, "r+b") as file:
        file.write(NEW)
        file.truncate()


def removing_first(path):
    path.with_name("new").write_bytes(NEW)
    path.unlink()
    path.with_name("new").rename(path)


def renaming_before_the_flush(path):
    with open(path.with_name("new"), "wb") as file:
        file.write(NEW)
        replace(file.name, path)


def restoring_on_error(path):
    try:
        path.write_bytes(NEW)
    except BaseException:
        path.write_bytes(OLD)
        raise


def moving_from_another_disk(path):
    (path.parent.parent / "new").write_bytes(NEW)
    shutil.move(path.parent.parent / "new", path)


def in_a_thread(path):
    asyncio.run(asyncio.to_thread(path.write_bytes, NEW))


@pytest.mark.parametrize(
    "write",
    [
        with_pathlib,
        with_os,
        with_print,
        with_a_class,
        with_shutil,
        overwriting,
        removing_first,
        renaming_before_the_flush,
        restoring_on_error,
        moving_from_another_disk,
        in_a_thread,
    ],
)
def test_an_unsafe_write_is_caught(path, write):
    assert contents(path, write) > {OLD, NEW}


def renaming_with_pathlib(path):
    path.with_name("new").write_bytes(NEW)
    path.with_name("new").replace(path)


def renaming_with_tempfile(path):
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(NEW)
    shutil.move(file.name, path)


def renaming_out_of_a_subfolder(path):
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with open(os.path.join(folder, "new"), "wb") as file:
            file.write(NEW)
        replace(file.name, path)


@pytest.mark.parametrize(
    "write", [renaming_with_pathlib, renaming_with_tempfile, renaming_out_of_a_subfolder]
)
def test_an_atomic_write_leaves_the_old_content_or_the_new(path, write):
    assert contents(path, write) == {OLD, NEW}


def test_each_different_crash_is_listed_once_and_in_order(path):
    with Crashes(path.parent) as crashes, open(path, "wb") as file:
        file.write(NEW)
        file.flush()
    assert [(crash.where, crash.files["plan"]) for crash in crashes] == [
        ("at the start", OLD),
        ("after open()", b""),
        ("halfway through a write", NEW[:5]),
        ("after flush()", NEW),
    ]


def test_a_process_that_really_dies_leaves_one_of_the_recorded_states(path):
    code = "with open(path, 'wb') as file:\n file.write(b'x' * 9000)\n file.write(b'y')\n die(1)"
    setup = "import sys; from os import _exit as die; path = sys.argv[1]\n"
    subprocess.run([sys.executable, "-S", "-c", setup + code, path])
    left = path.read_bytes()
    path.write_bytes(OLD)
    with Crashes(path.parent) as crashes:
        exec(code, {"path": path, "die": int})
    assert left != path.read_bytes()
    assert left in [crash.files["plan"] for crash in crashes]


def test_the_folder_is_a_disk_of_its_own_only_during_the_block(path, tmp_path):
    outside = tmp_path / "disk-two"
    outside.write_bytes(NEW)
    with Crashes(path.parent) as crashes, pytest.raises(OSError) as raised:
        replace(outside, path)
    assert (raised.value.errno, crashes.refused_renames) == (errno.EXDEV, 1)
    assert sys.getprofile() is None
    replace(outside, path)
    assert path.read_bytes() == NEW


def test_an_effect_is_a_point_of_its_own(path):
    published = []
    with Crashes(path.parent, state=published.copy) as crashes:
        published.append("v1")
        crashes.mark("after the publish")
        renaming_with_pathlib(path)
    found = [(c.where, c.files["plan"], c.state) for c in crashes if "new" not in c.files]
    assert found == [
        ("at the start", OLD, []),
        ("after the publish", OLD, ["v1"]),
        ("after replace()", NEW, ["v1"]),
    ]


def test_a_crash_is_restored_without_ignored_names(path, tmp_path):
    for name in (".git", "计划"):
        (path.parent / name).mkdir()
        (path.parent / name / "file").write_bytes(NEW)
    with Crashes(path.parent, ignore={".git"}) as crashes:
        pass
    (crash,) = crashes
    assert crash.files == {"plan": OLD, "计划/file": NEW}
    assert (crash.restore(tmp_path / "again") / "计划/file").read_bytes() == NEW


@pytest.mark.parametrize(("begin", "counts"), [("BEGIN", {0, 2}), ("SELECT 1", {0, 1, 2})])
def test_a_database_is_crashed_at_each_statement(tmp_path, begin, counts):
    (tmp_path / "disk").mkdir()
    with closing(sqlite3.connect(tmp_path / "disk/db", isolation_level=None)) as db:
        db.executescript("PRAGMA synchronous = OFF; CREATE TABLE t (n)")
        with Crashes(tmp_path / "disk") as crashes:
            db.set_trace_callback(crashes.mark)
            for statement in (begin, "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)"):
                db.execute(statement)
            db.commit()
    found = set()
    for number, crash in enumerate(crashes):
        with closing(sqlite3.connect(crash.restore(tmp_path / str(number)) / "db")) as db:
            found.update(db.execute("SELECT count(*) FROM t").fetchone())
    assert found == counts
