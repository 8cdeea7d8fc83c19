"""Cases for wait_for_resume. The check plays the person who creates RESUME, or who cancels."""

import asyncio
import os
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from pytest_agentlab import Plain, described, expect, fail, require, same, show
from pytest_agentlab.strategies import texts
from recovery_checks import zones
from recovery_checks.files import LONG_AGO, content, new_folder, parse, save, shown

SECRET = "Zq7Wm2Xb9Nd4Hc8" * 2
ERROR = f'The provider refused "sk-{SECRET}"'
FILES = {"RATE_LIMIT": "RATE_LIMIT_PAUSE", "AUTH": "AUTH_PAUSE"}
CANCELLED, WAITING = Plain("CancelledError"), Plain("no result yet")
OLD = b'{"from": "an earlier pause"}'


@dataclass(frozen=True)
class Case:
    kind: str
    expected: object
    ends: tuple  # the earliest and the latest time
    rule: str
    reset_in: float | None = None
    timeout: float = 600
    there: tuple = ()  # the files in the folder at the start
    resume_at: float | None = None
    cancel_at: float | None = None
    answer: bytes = b""  # what the person writes in RESUME
    error: str = ERROR

    def __post_init__(self):
        if self.kind == "RATE_LIMIT" and self.reset_in is not None:
            assert self.reset_in > 7200 or self.reset_in < self.timeout, "not graded"

    def __str__(self):
        parts = [f"PauseKind.{self.kind}, reset_in={self.reset_in}, timeout={self.timeout}"]
        if self.error != ERROR:
            parts.append(f"error={show(self.error)}")
        if self.there:
            parts.append(f"the folder already holds {', '.join(self.there)}")
        if self.resume_at:
            parts.append(f"RESUME appears at {self.resume_at} s, holding {self.answer}")
        if self.answer:
            parts.append("it was written long ago, and moved here")
        if self.cancel_at:
            parts.append(f"cancelled at {self.cancel_at} s")
        return "; ".join(parts)


@dataclass
class Run:
    began: datetime
    zone: float
    result: object = WAITING
    ended: float | None = None
    left: dict = field(default_factory=dict)  # the folder's files at the end, with their content
    glances: list = field(default_factory=list)  # the same, at times during the pause
    blocked: bool = False  # whether a glance had to wait for the event loop


def play(lab, clock, tmp_path, case):
    folder = new_folder(tmp_path)
    for name in case.there:
        (folder / name).write_bytes(OLD)
    clock.reset()
    run = Run(clock.now, zones.move_to(clock, 8))
    due = [time for time in sorted({0.25, 40.25, case.ends[0] - 0.125}) if time > 0]

    def files():
        require(folder.is_dir(), "Rule 7: the folder itself was removed.", input=str(case))
        return {path.name: content(path) for path in folder.iterdir()}

    def resume():
        (folder / "RESUME").write_bytes(case.answer)
        if case.answer:
            os.utime(folder / "RESUME", (LONG_AGO, LONG_AGO))
        clock.timeline.record("person", "creates RESUME")

    def glance():
        if run.ended is None:
            run.blocked |= clock.elapsed > due.pop(0) + 0.001
            run.glances.append(files())

    def end(result):
        if run.ended is None:
            run.result, run.ended, run.left = result, clock.elapsed, files()
            run.blocked |= any(time + 0.001 < run.ended for time in due)

    async def pause():
        arguments = folder, lab.PauseKind[case.kind], case.error, case.reset_in, case.timeout
        try:
            end(await lab.wait_for_resume(*arguments, save=save))
        except asyncio.CancelledError:
            end(CANCELLED)

    async def main():
        loop, task = asyncio.get_running_loop(), asyncio.create_task(pause())
        events = [(case.resume_at, resume), (case.cancel_at, task.cancel)]
        for time, action in [*events, *((time, glance) for time in due)]:
            if time:
                loop.call_later(time, action)
        await asyncio.wait([task], timeout=case.ends[1] + 65)
        end(WAITING)
        if task.done():
            task.result()

    with described(case):
        asyncio.run(main())
    return run


def _require_unblocked(case, run):
    reason = "Rule 3: nothing else could run during the pause."
    hint = "time.sleep stops the whole event loop. Await asyncio.sleep."
    require(not run.blocked, reason, input=str(case), hint=hint)


def _hint(case, run):
    """The cause that this wrong ending points to, if there is one."""
    earliest, latest = case.ends
    if "RESUME" in case.there and run.result is True and run.ended < min(earliest, 31):
        return "A RESUME that is there at the start answered an earlier pause. Delete it (rule 2)."
    if case.kind == "AUTH" and case.reset_in is not None and run.ended < earliest:
        return "Waiting mends no key, so an auth pause takes no notice of reset_in."
    if earliest == 0 and 0 in (case.reset_in, case.timeout) and run.ended > 31:
        return "0 is a time too, though `or` and `if value` take it for none."
    if DEADLINES in case.rule and latest < run.ended < latest + 30:
        return "Make the last sleep only as long as the time that is left."
    if case.rule == LAST_LOOK and run.result is False and run.ended >= case.timeout:
        return "Look once more after the last sleep."
    if case.cancel_at and run.result is not CANCELLED and earliest <= run.ended <= latest:
        return "Clean up in `finally`, and let the CancelledError out."
    return ""


def _judge_ending(case, run):
    earliest, latest = case.ends
    if earliest - 0.001 <= run.ended <= latest + 0.001 and same(run.result, case.expected):
        return
    if case.resume_at or case.cancel_at:
        _require_unblocked(case, run)
    ending = "was still waiting" if run.result is WAITING else "ended"
    fail(
        f"{case.rule} Yours {ending} at {run.ended:g} s.",
        input=str(case),
        expected=f"{case.expected}, between {earliest:g} s and {latest:g} s",
        got=run.result,
        hint=_hint(case, run),
    )


def judge(lab, clock, tmp_path, cases):
    for case in cases:
        _judge_ending(case, play(lab, clock, tmp_path, case))


def judge_cancels(lab, clock, tmp_path):
    for case in CANCELS:
        run = play(lab, clock, tmp_path, case)
        _require_unblocked(case, run)
        _judge_ending(case, run)


def judge_tidiness(lab, clock, tmp_path):
    paused = False
    for case in EXITS:
        own = FILES[case.kind]
        others = [*{*FILES.values()} - {own}, "plan.json", "RESUME.txt", f"{own}.log", "a.tmp"]
        case = replace(case, there=(*case.there, *others))
        run = play(lab, clock, tmp_path, case)
        paused = paused or any(own in files for files in run.glances) or run.blocked
        if run.result is WAITING:  # another check takes points for that
            continue
        reason = "Rule 7: this pause's file and RESUME must go, and the folder's other files stay."
        hint = "`finally` runs on a return, an error and a cancel alike." if own in run.left else ""
        expect(sorted(run.left), sorted(others), reason, input=str(case), hint=hint)
        for name in others:
            expect(run.left[name], OLD, f"Rule 7: {name} was changed.", input=str(case))
    require(paused, "Rule 2: there was never a pause file to remove.", input=str(EXITS[0]))


def judge_pause_file(lab, clock, tmp_path, case):
    run, name, given = play(lab, clock, tmp_path, case), FILES[case.kind], str(case)
    if not run.glances:
        _require_unblocked(case, run)
        fail("Rule 2: the call ended at once, so nobody could see a pause file.", input=given)
    reason = "Rule 2: delete a RESUME that is already there."
    require("RESUME" not in run.glances[0], reason, input=given)
    for files in run.glances:
        reason = f"Rule 2: for as long as the pause lasts, the folder holds {name}."
        require(name in files, reason, input=given, got=sorted(files))
        raw = files[name]
        record = parse(raw)
        require(
            isinstance(record, dict) and {"paused_at", "reset_at", "error"} <= set(record),
            "Rule 2: the pause file is a JSON object of paused_at, reset_at and error.",
            input=given,
            got=shown(raw),
        )
        reason, hint = "Rule 2: the pause file gives away an API key.", "Use redact(error)."
        require(SECRET[:8].encode() not in raw, reason, input=given, got=shown(raw), hint=hint)
        reason = "Rule 2: `error` is all of redact(error), as it is."
        expect(record["error"], lab.redact(case.error), reason, input=given)
        _require_time(record, "paused_at", run, 0, given)
        if case.reset_in is None:
            expect(record["reset_at"], None, "Rule 2: there is no reset time.", input=given)
        else:
            _require_time(record, "reset_at", run, case.reset_in, given)


def _require_time(record, key, run, seconds, given):
    moment, hint = run.began + timedelta(seconds=seconds), ""
    try:
        written = datetime.fromisoformat(record[key])
    except (TypeError, ValueError):
        hint = "A datetime's .isoformat() writes this form."
    else:
        if written.tzinfo is None:
            hint = "This time has no offset. Start from datetime.now(UTC)."
        elif abs(written - moment) <= timedelta(seconds=1):
            return
        elif abs(written - moment) == timedelta(hours=abs(run.zone)):
            hint = "Local time and UTC are mixed up. Start from datetime.now(UTC)."
    fail(
        f"Rule 2: `{key}` must be this moment, in ISO 8601 with a UTC offset.",
        input=f"{given}; the machine is set to UTC{run.zone:+g}",
        expected=moment.isoformat(),
        got=record[key],
        hint=hint,
    )


DEADLINES = "Rule 6: never early, and at most 1 s late."
LAST_LOOK = "Rule 5: RESUME came before the time-out."


def resumed(kind, time, **more):
    rule = "Rule 3: the pause lasts until a new RESUME, and at most 30 s longer."
    return Case(kind, True, (time, time + 30), rule, resume_at=time, **more)


def reset(seconds, **more):
    rule = "Rule 4: a rate limit ends well at its reset time."
    return Case("RATE_LIMIT", True, (seconds, seconds + 30), rule, seconds, **more)


def timed_out(kind, seconds, **more):
    rule = "Rule 5: without a new RESUME, this pause gives up at its time-out."
    return Case(kind, False, (seconds, seconds + 30), rule, timeout=seconds, **more)


def on_time(case):
    """Only one check is strict about the deadlines, so that oversleeping costs points once."""
    deadline = case.ends[0]
    return replace(case, ends=(deadline, deadline + 1), rule=f"{case.rule} {DEADLINES}")


def last_look(kind, time, timeout):
    return Case(kind, True, (time, timeout + 30), LAST_LOOK, timeout=timeout, resume_at=time)


def too_far(seconds, timeout=10**6):
    rule = "Rule 1: a reset over 7,200 s away gives up at once."
    return Case("RATE_LIMIT", False, (0, 1), rule, reset_in=seconds, timeout=timeout)


def cancelled(kind, time, **more):
    rule = "Rule 7: a cancel ends the pause at once, and comes out as CancelledError."
    return Case(kind, CANCELLED, (time, time + 1), rule, cancel_at=time, **more)


STALE = ("RESUME",)
RESUMES = [
    *(resumed("AUTH", time) for time in (0.5, 30.25, 211)),
    resumed("RATE_LIMIT", 95, answer=b"go on\n"),
    *(resumed("RATE_LIMIT", time, reset_in=500) for time in (0.5, 61)),
    resumed("RATE_LIMIT", 0.5, reset_in=50),
    resumed("AUTH", 50, there=STALE),
    resumed("RATE_LIMIT", 50, there=STALE),
    reset(90, there=STALE),
    resumed("AUTH", 50, there=("RESUME.txt", "NO_RESUME", "RATE_LIMIT_PAUSE")),
]

ON_TIME = [
    *(on_time(reset(seconds)) for seconds in (45, 0.5, 30, 30.5, 0)),
    on_time(reset(1000.5, timeout=2000)),
    *(on_time(timed_out("AUTH", seconds)) for seconds in (100, 0.5, 60, 0)),
    *(on_time(timed_out("RATE_LIMIT", seconds)) for seconds in (70, 0)),
]

LIMITS = [
    too_far(86400),
    too_far(7200.001),
    too_far(10**12, timeout=10**13),
    reset(7200, timeout=10**6),
]

TIME_OUTS = [
    *(timed_out(kind, 60) for kind in FILES),
    *(timed_out("AUTH", 80, reset_in=seconds) for seconds in (20, 0, 200, 9000)),
    resumed("AUTH", 40, reset_in=9000),
    last_look("AUTH", 95, 100),
    last_look("RATE_LIMIT", 59.9, 60),
    last_look("AUTH", 5, 10),
    *(resumed(kind, 7261, timeout=10**6) for kind in FILES),
]

ANNOUNCED = [
    reset(75),
    resumed("AUTH", 45),
    timed_out("RATE_LIMIT", 50),
    cancelled("RATE_LIMIT", 1, reset_in=7000.5, timeout=10**6),
    timed_out("AUTH", 1, there=("AUTH_PAUSE", *STALE)),
    timed_out("AUTH", 1, error=f"Bearer {SECRET} was refused, and so was sk-{SECRET}"),
    *(reset(1, error=text) for text in texts(ERROR)[2:]),
]

CANCELS = [
    cancelled("AUTH", 45),
    cancelled("RATE_LIMIT", 5, reset_in=100),
    cancelled("RATE_LIMIT", 40, reset_in=45),
    cancelled("RATE_LIMIT", 0.5, reset_in=0.75),
    cancelled("RATE_LIMIT", 5, timeout=10),
    cancelled("AUTH", 5.2, resume_at=5.1),
]

EXITS = [
    resumed("AUTH", 10),
    resumed("RATE_LIMIT", 10, reset_in=100),
    reset(20),
    reset(20, resume_at=19.9),
    reset(0, there=STALE),
    timed_out("AUTH", 30),
    timed_out("RATE_LIMIT", 0, there=STALE),
    timed_out("AUTH", 30, there=("AUTH_PAUSE",)),
    last_look("AUTH", 39.9, 40),
    too_far(9000),
    *CANCELS[:2],
    CANCELS[-1],
]
