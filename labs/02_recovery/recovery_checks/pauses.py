"""Cases for wait_for_resume. The check plays the person who creates RESUME, or who cancels."""

import asyncio
import os
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pytest_agentlab import described, expect, fail, require
from recovery_checks.files import content, new_folder, parse, save, shown

SECRET = "Zq7Wm2Xb9Nd4Hc8" * 2
ERROR = f'The provider refused "sk-{SECRET}"'
FILES = {"RATE_LIMIT": "RATE_LIMIT_PAUSE", "AUTH": "AUTH_PAUSE"}
CANCELLED = "CancelledError"
GLANCES = (0.25, 40.25)  # when the person looks at the folder


@dataclass(frozen=True)
class Case:
    kind: str
    expected: object
    ends: tuple  # the earliest and the latest time
    rule: str
    hint: str = ""
    reset_in: float | None = None
    timeout: float = 600
    stale: bool = False
    resume_at: float | None = None
    cancel_at: float | None = None

    def __str__(self):
        parts = [f"PauseKind.{self.kind}, reset_in={self.reset_in}, timeout={self.timeout}"]
        parts += ["an old RESUME is there at the start"] * self.stale
        parts += [f"RESUME appears at {self.resume_at} s"] * bool(self.resume_at)
        parts += [f"cancelled at {self.cancel_at} s"] * bool(self.cancel_at)
        return "; ".join(parts)


@dataclass
class Run:
    began: datetime
    result: object = None
    ended: float | None = None
    left: set = field(default_factory=set)  # the folder's files at the end
    glances: list = field(default_factory=list)  # its files during the pause, with their content


def play(lab, clock, tmp_path, case, others=()):
    folder = new_folder(tmp_path)
    for name in [*others, *["RESUME"] * case.stale]:
        (folder / name).touch()
    clock.reset()
    clock.utc_offset = 8
    run = Run(clock.now)

    def resume():
        (folder / "RESUME").touch()
        clock.timeline.record("person", "creates RESUME")

    def glance():
        if run.ended is None:
            run.glances.append({path.name: content(path) for path in folder.iterdir()})

    async def pause():
        arguments = folder, lab.PauseKind[case.kind], ERROR, case.reset_in, case.timeout
        try:
            run.result = await lab.wait_for_resume(*arguments, save=save)
        except asyncio.CancelledError:
            run.result = CANCELLED
        run.ended, run.left = clock.elapsed, set(os.listdir(folder))

    async def main():
        loop, task = asyncio.get_running_loop(), asyncio.create_task(pause())
        events = [(case.resume_at, resume), (case.cancel_at, task.cancel)]
        for time, action in [*events, *((time, glance) for time in GLANCES)]:
            if time:
                loop.call_later(time, action)
        await asyncio.wait([task], timeout=case.ends[1] + 65)
        if not task.done():
            reason = f"{case.rule} Yours was still waiting at {clock.elapsed:g} s."
            fail(reason, input=str(case), expected=wanted(case), hint=case.hint)
        with described(case):
            task.result()

    asyncio.run(main())
    require(
        run.glances or run.ended <= GLANCES[0],
        "Rule 3: nothing else could run during the pause.",
        input=str(case),
        hint="time.sleep stops the whole event loop. Await asyncio.sleep.",
    )
    return run


def wanted(case):
    earliest, latest = case.ends
    return f"{case.expected}, between {earliest:g} s and {latest:g} s"


def judge_ending(case, run):
    earliest, latest = case.ends
    if not earliest - 0.001 <= run.ended <= latest + 0.001:
        reason = f"{case.rule} Yours ended at {run.ended:g} s."
        words = {"input": str(case), "expected": wanted(case), "hint": case.hint}
        fail(reason, got=run.result, **words)
    expect(run.result, case.expected, case.rule, input=str(case), hint=case.hint)


def judge(lab, clock, tmp_path, cases):
    for case in cases:
        judge_ending(case, play(lab, clock, tmp_path, case))


def judge_tidiness(lab, clock, tmp_path, cases):
    for case in cases:
        others = [*{*FILES.values()} - {FILES[case.kind]}, "plan.json"]
        run = play(lab, clock, tmp_path, case, others)
        judge_ending(case, run)
        reason = "Rule 7: this pause's file and RESUME must go, and the folder's other files stay."
        hint = "`finally` runs on a return, an error and a cancel alike."
        given = f"{case}; the folder also holds {' and '.join(others)}"
        expect(sorted(run.left), others, reason, input=given, hint=hint)


def judge_pause_file(lab, clock, tmp_path, case):
    run, name, given = play(lab, clock, tmp_path, case), FILES[case.kind], str(case)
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
        reason, error = "Rule 2: `error` is the error's text, redacted.", record["error"]
        require("The provider refused" in str(error), reason, input=given, got=error, hint=hint)
        require_time(record, "paused_at", run.began, given)
        if case.reset_in is None:
            expect(record["reset_at"], None, "Rule 2: there is no reset time.", input=given)
        else:
            require_time(record, "reset_at", run.began + timedelta(seconds=case.reset_in), given)
    judge_ending(case, run)


def require_time(record, key, moment, given):
    try:
        right = abs(datetime.fromisoformat(record[key]) - moment) <= timedelta(seconds=1)
    except (TypeError, ValueError):
        right = False
    require(
        right,
        f"Rule 2: `{key}` must be this moment, in ISO 8601 with a UTC offset.",
        input=given + "; the machine is set to UTC+8",
        expected=moment.isoformat(),
        got=record[key],
        hint="Start from datetime.now(UTC), and write it with .isoformat().",
    )


def resumed(kind, time, hint="Sleep at most 30 s between two looks.", **more):
    rule = "Rule 3: the pause lasts until a new RESUME, and at most 30 s longer."
    return Case(kind, True, (time, time + 30), rule, hint, resume_at=time, **more)


def reset(seconds, hint="Make the last sleep only as long as the time that is left.", **more):
    rule = "Rules 4 and 6: a rate limit ends well at its reset time."
    return Case("RATE_LIMIT", True, (seconds, seconds + 1), rule, hint, seconds, **more)


def timed_out(kind, seconds, hint="Nobody came, so the agent may not go on.", **more):
    rule = "Rules 5 and 6: without RESUME, this pause gives up at its time-out."
    return Case(kind, False, (seconds, seconds + 1), rule, hint, timeout=seconds, **more)


def too_far(seconds):
    rule = "Rule 1: a reset over 7,200 s away gives up at once."
    return Case("RATE_LIMIT", False, (0, 1), rule, reset_in=seconds, timeout=10**6)


def cancelled(kind, time, **more):
    rule = "Rule 7: a cancel ends the pause at once, and comes out as CancelledError."
    hint = "Clean up in `finally`, and do not catch the CancelledError."
    return Case(kind, CANCELLED, (time, time + 1), rule, hint, cancel_at=time, **more)


STALE = "A RESUME that is there at the start answered an earlier pause. Delete it first (rule 2)."
RESUMES = [
    resumed("AUTH", 0.5),
    resumed("AUTH", 211),
    resumed("RATE_LIMIT", 61, reset_in=500),
    resumed("RATE_LIMIT", 95),
    resumed("AUTH", 50, STALE, stale=True),
    reset(90, STALE, stale=True),
]

RESETS = [
    reset(45),
    reset(0.5),
    reset(7.5),
    reset(90),
    reset(0, "0 is a reset time too. Compare reset_in with None."),
]

LIMITS = [
    too_far(86400),
    too_far(7200.5),
    reset(7200, "Exactly 7,200 s is not over the limit.", timeout=10**6),
]

NO_RESET = "Waiting mends no key, so an auth pause takes no notice of reset_in."
TIME_OUTS = [
    timed_out("AUTH", 60),
    timed_out("AUTH", 100, "Make the last sleep only as long as the time that is left."),
    timed_out("RATE_LIMIT", 70),
    timed_out("AUTH", 80, NO_RESET, reset_in=20),
    resumed("AUTH", 40, NO_RESET, reset_in=9000),
    Case(
        "AUTH",
        True,
        (95, 101),
        "Rule 5: RESUME came before the time-out.",
        "Look once more after the last sleep.",
        timeout=100,
        resume_at=95,
    ),
]

ANNOUNCED = [reset(75), resumed("AUTH", 45), timed_out("RATE_LIMIT", 50)]

EXITS = [
    resumed("AUTH", 10),
    resumed("RATE_LIMIT", 10, reset_in=100),
    reset(20),
    timed_out("AUTH", 30),
    too_far(9000),
    cancelled("AUTH", 45),
    cancelled("RATE_LIMIT", 5, reset_in=100),
]
