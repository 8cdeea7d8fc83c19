"""Judging write_json_atomic by what is on the disk at every point of a call."""

import builtins
import errno
import io
import json
import os
from contextlib import chdir, contextmanager
from dataclasses import make_dataclass
from datetime import date
from decimal import Decimal
from functools import reduce
from pathlib import Path

import pytest

from pytest_agentlab import described, expect, fail, require, same, show
from pytest_agentlab.sim.crash import Crashes
from pytest_agentlab.strategies import texts, unchanged
from recovery_checks.files import LONG_AGO, MISSING, content, new_folder, parse, shown

SHORT = {"status": "done"}
LONG = {"status": "pending", "note": "Write the tests first.", "steps": [1, 2.5, None, True]}
HUGE = {"log": ["a line of output\n" * 600] * 8}  # more than a file's buffer holds
# Each is written over the one before it, so neighbours are equal in Python but not in JSON.
VALUES = [LONG, SHORT, {"note": "先写测试 ✓"}, {}, [], None, "", 0, False, 1, True, '{"a": 1}']
VALUES += [{"a": None, "b": [], " C ": 0.1 + 0.2, "": 10**20}, texts(), list(range(300)), HUGE, []]
# None of these is a likely name for a temporary file, since the handout leaves that name open.
NEIGHBOURS = ["empty.tmp", "download.tmp", ".memory.json.7.tmp", "tmp notes", "plan.json5"]
NEIGHBOURS += ["plan.json.2025-12-01", "plan.md", "memory.json"]
RENAME = "Write a new file beside the old, close it, and then put it in place with os.replace."
BESIDE = "Make the temporary file in path.parent. tempfile's functions take `dir=`."


def arrange(tmp_path, old, neighbours=(), name="plan.json"):
    """The path of a file that holds `old`, or does not exist if that is MISSING."""
    folder = new_folder(tmp_path)
    for other in neighbours:
        (folder / other).write_bytes(b"" if other == "empty.tmp" else b"another program's file")
        os.utime(folder / other, (LONG_AGO, LONG_AGO))
    if old is not MISSING:
        (folder / name).write_text(json.dumps(old), "utf-8")
    return folder / name


def describe(old, new):
    data = "80 KB of data" if new is HUGE else show(new)
    before = "with no file yet" if old is MISSING else f"over {show(old)}"
    return f"write_json_atomic(path, {data}), {before}"


def require_written(path, new, given):
    raw = content(path)
    if not same(parse(raw), new):
        reason = "After the call, the file does not hold the data as JSON in UTF-8."
        fail(reason, input=given, expected=json.dumps(new)[:200], got=shown(raw))


@contextmanager
def tidy(path, given):
    before = set(path.parent.iterdir())
    reason = "Rule 3: a call never harms the folder's other files."
    others = sorted(before - {path})
    with described(given), unchanged(lambda: {each.name: content(each) for each in others}, reason):
        yield
    left = set(path.parent.iterdir()) - before - {path}
    hint = "`finally` runs after a success, and after an error of any kind."
    require(not left, "Rule 3: a file was left behind in the folder.", input=given, hint=hint)


@contextmanager
def default_encoding(name):
    """Text files that name no encoding get this one, so that every machine gives one verdict."""
    real_open = builtins.open

    def open_file(file, mode="r", buffering=-1, encoding=None, *more, **options):
        encoding = encoding if "b" in mode else encoding or name
        return real_open(file, mode, buffering, encoding, *more, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builtins, "open", open_file)
        patch.setattr(io, "text_encoding", lambda encoding, stacklevel=2: encoding or name)
        yield


def judge_plain(lab, tmp_path):
    path, old = arrange(tmp_path, MISSING, NEIGHBOURS), MISSING
    for new in VALUES:
        given = describe(old, new)
        if not json.dumps(new, ensure_ascii=False).isascii():
            given += ", on a machine whose default encoding is cp1252"
        with tidy(path, given), default_encoding("cp1252"):
            lab.write_json_atomic(path, json.loads(json.dumps(new)))
        require_written(path, new, given)
        old = new
    for damaged in (b"", b'{"status": "\xff'):
        path.write_bytes(damaged)
        given = f"write_json_atomic(path, {SHORT}), over the bytes {damaged}"
        with tidy(path, given):
            lab.write_json_atomic(path, SHORT)
        require_written(path, SHORT, given)
    name, data = "my plan [2].v1", {"steps": (1, 2)}
    given = f"write_json_atomic(Path({name!r}), {data})"
    with chdir(path.parent), described(given):
        lab.write_json_atomic(Path(name), data)
    require_written(path.with_name(name), {"steps": [1, 2]}, given)


def record(lab, path, new, given):
    try:
        with described(given), Crashes(path.parent) as crashes:
            lab.write_json_atomic(path, new)
    except OSError as error:
        reason = "Rule 2: a file cannot be renamed from one file system to another."
        require(error.errno != errno.EXDEV, reason, input=given, hint=BESIDE)
        raise
    require_written(path, new, given)
    return crashes


def judge_crashes(lab, tmp_path):
    same_size = {"status": "lost"}
    pairs = [(LONG, SHORT), (MISSING, SHORT), (SHORT, HUGE), (SHORT, same_size), ({}, {})]
    for old, new, name in [*((*pair, "plan.json") for pair in pairs), ([1], None, "AUTH_PAUSE")]:
        path, given = arrange(tmp_path, old, name=name), f"{describe(old, new)}; path is {name}"
        before = content(path)
        crashes = record(lab, path, new, given)
        cause, hint = "Rule 1:", RENAME
        if crashes.refused_renames:
            cause, hint = "Rules 1 and 2: a move between file systems is a copy, so", BESIDE
        for crash in crashes:
            raw = crash.files.get(path.name)
            require(
                raw == before or same(parse(raw), new),
                f"{cause} a crash {crash.where} leaves neither the old content nor the new.",
                input=given,
                expected=("the old content" if before else "no file") + ", or all of the new",
                got=shown(raw),
                hint=hint,
            )


def judge_restarts(lab, tmp_path):
    for old in (SHORT, MISSING):
        for crash in record(lab, arrange(tmp_path, old), LONG, describe(old, LONG)):
            path = crash.restore(new_folder(tmp_path) / "again") / "plan.json"
            again = f"write_json_atomic(path, {SHORT}), when the last call crashed {crash.where}"
            try:
                with described(again):
                    lab.write_json_atomic(path, SHORT)
            except FileExistsError as error:
                reason = "Rule 5: a file that the crash left behind stops the next call."
                hint = "Open the temporary file with 'w', or give it a new name each time."
                fail(reason, input=again, hint=hint, raised=error)
            require_written(path, SHORT, again)


def _bad_data():
    circle = ["done"]
    circle.append(circle)
    return {
        "a dict that holds a complex number": {"status": "done", "took": 1j},
        "a list that holds itself": circle,
        "a dict that holds a set": {"files": {"app.py"}},
        "a dict that holds a date": {"day": date(2026, 1, 15)},
        "a dict that holds a Path": {"file": Path("app.py")},
        "a dict whose key is a tuple": {(1, 2): "done"},
        "a dict that holds a Decimal": {"cost": Decimal("0.1")},
        "a dataclass": make_dataclass("Plan", ["status"])("done"),
        "bytes": b"{}",
        "80 KB of good data, and then an object": [HUGE, object()],
    }


def _raises(lab, path, data, given):
    with tidy(path, given):
        try:
            lab.write_json_atomic(path, data)
        except NotImplementedError:
            raise
        except Exception:
            return True
    return False


def judge_bad_data(lab, tmp_path):
    cases = list(_bad_data().items())
    for old, tried in [(SHORT, cases), (MISSING, cases[:2])]:
        path = arrange(tmp_path, old, NEIGHBOURS[:3])
        before = content(path)
        for name, data in tried:
            given = f"write_json_atomic(path, data), where data is {name}"
            reason = "Rule 4: this cannot be written as JSON, and the caller was not told."
            require(_raises(lab, path, data, given), reason, input=given, expected="an exception")
            reason = "Rule 4: the failed call changed the file."
            expect(shown(content(path)), shown(before), reason, input=given, hint=RENAME)
    # Some versions of Python can write this and others cannot, so only the folder is judged.
    deep = reduce(lambda inner, _: [inner], range(1100), [])
    _raises(lab, path, deep, "write_json_atomic(path, data), where data is 1,100 nested lists")
    with described(describe(MISSING, SHORT)):
        lab.write_json_atomic(path, SHORT)
    require_written(path, SHORT, describe(MISSING, SHORT))
