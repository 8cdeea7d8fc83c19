"""Judging write_json_atomic by what is on the disk at every point of a call."""

import errno
import json
import os

from pytest_agentlab import described, expect, fail, require, same
from pytest_agentlab.sim.crash import Crashes
from recovery_checks.files import content, new_folder, parse, shown

SHORT = {"status": "done"}
LONG = {"status": "pending", "note": "先写测试 ✓", "steps": [1, 2.5, None, True]}
HUGE = {"log": ["a line of output\n" * 600] * 2}  # more than a file's buffer holds
NEIGHBOURS = {"memory.json": b"{}", "download.tmp": b"another program is writing this"}
RENAME = "Write a new file beside the old, close it, and then put it in place with os.replace."
BESIDE = "Make the temporary file in path.parent. tempfile's functions take `dir=`."


def arrange(tmp_path, old):
    """The path of a plan.json that holds `old`, or does not exist if that is None."""
    folder = new_folder(tmp_path)
    for name, raw in NEIGHBOURS.items():
        (folder / name).write_bytes(raw)
    if old is not None:
        (folder / "plan.json").write_text(json.dumps(old), "utf-8")
    return folder / "plan.json"


def describe(old, new):
    data = "20 KB of data" if new is HUGE else new
    return f"write_json_atomic(path, {data}), " + (f"over {old}" if old else "with no file yet")


def require_written(path, new, given, hint=""):
    raw, reason = content(path), "After the call, the file does not hold the data as JSON in UTF-8."
    expected = json.dumps(new, ensure_ascii=False)[:200]
    require(
        same(parse(raw), new), reason, input=given, expected=expected, got=shown(raw), hint=hint
    )


def require_tidy(path, given):
    for name, raw in NEIGHBOURS.items():
        reason, hint = f"Rule 3: {name} was harmed.", "Touch only the files that this call made."
        require(content(path.with_name(name)) == raw, reason, input=given, hint=hint)
    left = set(os.listdir(path.parent)) - {path.name, *NEIGHBOURS}
    hint = "Rename the temporary file when all goes well, and delete it when it does not."
    require(not left, "Rule 3: a file was left behind in the folder.", input=given, hint=hint)


def judge_plain(lab, tmp_path, old, new):
    path = arrange(tmp_path, old)
    with described(describe(old, new)):
        lab.write_json_atomic(path, new)
    require_written(path, new, describe(old, new))
    require_tidy(path, describe(old, new))


def record(lab, path, new, given):
    try:
        with Crashes(path.parent) as crashes:
            lab.write_json_atomic(path, new)
    except OSError as error:
        reason = "Rule 2: a file cannot be renamed from one file system to another."
        require(error.errno != errno.EXDEV, reason, input=given, hint=BESIDE)
        raise
    require_written(path, new, given)
    return crashes


def judge_crashes(lab, tmp_path, old, new):
    path, given = arrange(tmp_path, old), describe(old, new)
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
            expected=("the old content" if old else "no file") + ", or all of the new",
            got=shown(raw),
            hint=hint,
        )


def judge_restarts(lab, tmp_path):
    given = describe(SHORT, LONG)
    for crash in record(lab, arrange(tmp_path, SHORT), LONG, given):
        path = crash.restore(new_folder(tmp_path) / "again") / "plan.json"
        again = f"write_json_atomic(path, {SHORT}), when the last call crashed {crash.where}"
        hint = "Open the temporary file with 'w', or give it a new name each time."
        try:
            lab.write_json_atomic(path, SHORT)
        except FileExistsError:
            reason = "Rule 5: a file that the crash left behind stops the next call."
            fail(reason, input=again, hint=hint)
        require_written(path, SHORT, again, hint)


def judge_bad_data(lab, tmp_path, old):
    path, bad = arrange(tmp_path, old), {"status": "done", "took": 1j}
    before, given = content(path), describe(old, bad)
    try:
        lab.write_json_atomic(path, bad)
    except NotImplementedError:
        raise
    except Exception:
        pass
    else:
        reason = "Rule 4: JSON has no complex numbers, and the caller was not told."
        fail(reason, input=given, expected="json's TypeError", hint="Let the error out.")
    reason = "Rule 4: the failed call changed the file."
    expect(shown(content(path)), shown(before), reason, input=given, hint=RENAME)
    require_tidy(path, given)
