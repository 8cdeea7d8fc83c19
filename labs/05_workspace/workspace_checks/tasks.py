"""Cases for run_task, with a scripted `once`, `plan` and `changed_files`."""

import asyncio
import errno
import json
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path

from pytest_agentlab import Stop, described, expect, fail, require, show
from pytest_agentlab.sim.crash import Crashes
from pytest_agentlab.strategies import errors, lookalikes, texts, unchanged
from workspace_checks.effects import own_timeline

FILE = "checkpoint.json"
STEPS = ("edit", "test", "edit", "publish")  # a name does not identify a step
SAME = ("test",) * 4  # nor does an Effect: these steps are one object
# What changed_files() gives after each step. Files also leave the list, as after a commit.
CHANGED = [["app.py", "文件 1.py"], [".env", " My Notes ", "app.py"], [], ["z.py", "a\\b.py"]]
KEYS = {"task_id", "step", "changed_files", "last_event", "failure_class", "resume_action"}
_BESIDE = "Write the draft in the checkpoint's own folder, and move it over with os.replace."


def saved(step, action="continue", kind=None, task_id="release-7"):
    """The content of a checkpoint file that an earlier run left."""
    fields = {"task_id": task_id, "step": step, "changed_files": ["earlier.py"]}
    fields |= {"last_event": "an earlier run", "failure_class": kind, "resume_action": action}
    return json.dumps(fields).encode()


def _fields(content):
    """What a whole checkpoint holds, or None."""
    try:
        fields = json.loads(content)
    except ValueError:
        return None
    return fields if isinstance(fields, dict) and fields.keys() >= KEYS else None


def _parse(content, moment, given, hint=""):
    require(content is not None, f"There is no checkpoint {moment}.", input=given, hint=hint)
    reason = f"{FILE} {moment} is not a whole checkpoint: one JSON object with the six keys."
    require(fields := _fields(content), reason, input=given, got=content, hint=hint)
    return fields


class Run:
    """One call of run_task, and what it did."""

    def __init__(self, lab, clock, root, given, names=STEPS, task_id="release-7", content=None):
        self.lab, self.clock, self.given, self.task_id = lab, clock, given, task_id
        self.path = Path(tempfile.mkdtemp(dir=root), FILE)
        if content is not None:
            self.path.write_bytes(content)
        # Neither way out of a doubt makes any difference to run_task.
        self.steps = [
            lab.Effect(name, self._send, index % 2 == 1, self._send if index == 2 else None)
            for index, name in enumerate(names)
        ]
        if names is SAME:
            self.steps = self.steps[:1] * len(SAME)
            self.given += "; the list holds one and the same Effect each time"
        self.due = (_fields(content or b"") or {"step": 0})["step"]  # the next step's index
        self.files = []
        self.calls = []  # each step's index, key and in_doubt
        self.found = []  # the checkpoint file and the changed files, as each step began
        self.happened = []
        self.planned = []
        self.plan = ("recoverable", "resume")
        self.during = {}  # for a step's index, what it goes on to await
        self.mark = lambda where: None

    async def _send(self, key):
        raise Stop("Your code sent a step itself. Run it with the `once` that you were given.")

    async def _once(self, effect, key, *, in_doubt=False):
        places = [index for index, step in enumerate(self.steps) if step is effect]
        if not places or len(self.calls) > 500:
            raise Stop("Your code should pass each of the steps to `once`, as it is, one time.")
        index = self.due if self.due in places else places[0]
        self.due = index + 1
        self.clock.timeline.record("step", f"{index}: {effect.name}, {key=}, {in_doubt=}")
        self.calls.append((index, key, in_doubt))
        self.found.append((self.content(), list(self.files)))
        self.files[:] = CHANGED[index % len(CHANGED)]
        if not (in_doubt and index in self.happened):
            self.happened.append(index)
            self.mark(f"just after step {index} took effect")
        await (self.during[index]() if index in self.during else asyncio.sleep(0))
        return "" if index % 2 else "failed"  # a receipt is any string

    def _plan(self, error):
        self.planned.append(error)
        return self.lab.RecoveryPlan(*self.plan, False, False, {})

    def content(self):
        return self.path.read_bytes() if self.path.exists() else None

    async def go(self, *expected):
        """What run_task returned, or the exception of an `expected` class that it raised."""
        scripted = {"changed_files": self.files.copy, "plan": self._plan, "once": self._once}
        try:
            with described(self.given):
                steps = list(self.steps)
                return await self.lab.run_task(self.task_id, steps, self.path, **scripted)
        except expected as error:
            return error

    def require_steps(self, start=0, stop=None):
        indexes = list(range(len(self.steps)))[start:stop]
        reason = "These are the steps to run, by index, each once and in order."
        expect([call[0] for call in self.calls], indexes, reason, input=self.given)

    def require_arguments(self, resumed_at=None):
        for index, key, in_doubt in self.calls:
            reason = f"The key of step {index} must be the same in every run."
            expect(key, f"{self.task_id}:{index}", reason, input=self.given)
            doubted = index == resumed_at
            reason = "in_doubt is True for the step that you resume at, and False for all others."
            hint = "The last run may have died between that step's effect and its checkpoint."
            hint = hint if doubted else ""
            expect(bool(in_doubt), doubted, f"Step {index}: {reason}", input=self.given, hint=hint)

    def require_checkpoint(self, content, moment, step, files, kind=None, action="continue"):
        fields = _parse(content, moment, self.given)
        wanted = {"task_id": self.task_id, "step": step, "failure_class": kind}
        for name, value in (wanted | {"resume_action": action}).items():
            reason = f"The checkpoint {moment} has the wrong {name}."
            expect(fields[name], value, reason, input=self.given)
        got = fields["changed_files"]
        got = sorted(got, key=str) if isinstance(got, list) else got
        reason = f"The checkpoint {moment} should have all that changed_files() gives at that time."
        expect(got, sorted(files), reason, input=self.given)
        event = fields["last_event"]
        reason = f"The checkpoint {moment} needs some text as its last_event."
        require(isinstance(event, str) and event.strip(), reason, input=self.given, got=event)

    def require_progress(self, skip=0):
        for (index, *_), (content, files) in list(zip(self.calls, self.found, strict=True))[skip:]:
            self.require_checkpoint(content, f"before step {index}", index, files)

    def require_returned(self, outcome):
        reason = "run_task should return its last Checkpoint."
        require(isinstance(outcome, self.lab.Checkpoint), reason, input=self.given, got=outcome)
        fields = _parse(self.content(), "at the end", self.given)
        expect(asdict(outcome), {name: fields[name] for name in KEYS}, reason, input=self.given)
        expect(outcome.resume_action, "done", "No step is left.", input=self.given)

    def require_done(self, outcome):
        end = len(self.steps)
        self.require_checkpoint(self.content(), "at the end", end, self.files, action="done")
        self.require_returned(outcome)


async def judge_fresh(lab, clock, root):
    few = ["left over.py"]
    for names, task_id, files in [
        (STEPS, "release-7", few),
        ((), "idle", few),
        (SAME, "flaky tests", few),
        (STEPS[:1], "many files", [f"src/{number}.py" for number in range(300)]),
        (("edit",) * 12, "a long task", few),
        *((STEPS[:1], task_id, few) for task_id in texts("fix:12")),
    ]:
        with own_timeline(clock):
            given = f"the new task {show(task_id)}, with the steps {list(names)}"
            run = Run(lab, clock, root, given, names, task_id)
            run.files += files
            run.during[1] = _a_day
            outcome = await run.go()
            run.require_steps()
            run.require_arguments()
            run.require_progress()
            run.require_done(outcome)


async def judge_resumes(lab, clock, root):
    for step, action, kind, names in [
        (2, "continue", None, STEPS),
        (0, "continue", None, STEPS),
        (3, "handoff", "user_control", STEPS),
        (1, "retry", "retryable", STEPS[:3]),
        (1, "stop", "user_control", STEPS[:2]),
        (0, "rollback", "partial_side_effect", STEPS[:1]),
        (1, "resume", "recoverable", STEPS[:2]),
        (2, "done", None, STEPS),
        (4, "done", None, STEPS),
        (0, "done", None, ()),
        (1, "continue", None, SAME),
        (118, "continue", None, STEPS * 30),
    ]:
        with own_timeline(clock):
            count = len(names)
            given = f"{count} steps, and a checkpoint with step={step}, resume_action={action!r}"
            task_id = " Release:7 " if count == 3 else "release-7"
            run = Run(lab, clock, root, given, names, task_id, saved(step, action, kind, task_id))
            outcome = await run.go()
            run.require_steps(step)
            run.require_arguments(resumed_at=step)
            run.require_progress(skip=1)
            (run.require_done if run.calls else run.require_returned)(outcome)


async def judge_refusals(lab, clock, root):
    for given, content in [
        ("the checkpoint of another task, which is done", saved(4, "done", task_id="docs-1")),
        ("the checkpoint of another task, at step 0", saved(0, task_id="docs-1")),
        *(
            (f"the checkpoint of {other!r}, for the task 'release-7'", saved(1, task_id=other))
            for other in [*lookalikes("release-7"), "release-7:1", ""]
        ),
        ("a checkpoint file that is cut short", saved(3)[:40]),
        ("a checkpoint with more text after it", saved(3) + b'\n"continue"}'),
        ("a checkpoint file that is empty", b""),
        ("a checkpoint file that is blank", b" \n"),
        ("a checkpoint file that is not text", b"\x89PNG\xff"),
    ]:
        with own_timeline(clock):
            run = Run(lab, clock, root, given, content=content)
            reason = "Leave the folder as it is, for a person to look at."
            with unchanged(run.path.parent, reason, input=given):
                outcome = await run.go(ValueError)
                reason = "This file does not say where the task stands. Raise ValueError at once."
                holds = isinstance(outcome, ValueError) and not run.calls
                require(holds, reason, input=given, expected="ValueError", got=outcome)
    given = "the task's own checkpoint, at step 3"
    run = Run(lab, clock, root, given, content=saved(3))
    await run.go()
    require(run.calls, "This file is in order, so the task goes on.", input=given)


async def _a_day():
    await asyncio.sleep(86400)


def _raising(error):
    async def step():
        raise error from ConnectionResetError("what lay behind it")

    return step


async def judge_failures(lab, clock, root):
    for index, error, plan, start in [
        (1, lab.NeedsPerson("did it happen?"), ("user_control", "handoff"), None),
        (0, lab.NotSent("connection refused"), ("retryable", "retry"), None),
        (3, TimeoutError("30 s"), ("partial_side_effect", "rollback"), 1),
        (2, ValueError("2 tests failed"), ("recoverable", "resume"), 2),
        (0, lab.ReplyLost(" "), ("partial_side_effect", "handoff"), 0),
        *((0, error, ("user_control", "stop"), None) for error in errors()),
    ]:
        with own_timeline(clock):
            given = f"step {index} of 4 raises {error!r}, for which plan gives {plan}"
            content = None
            if start is not None:
                given += f"\nthe task resumes at step {start}, where it failed before"
                content = saved(start, "retry", "retryable")
            run = Run(lab, clock, root, given, SAME if index == 2 else STEPS, content=content)
            run.plan, run.during[index] = plan, _raising(error)
            outcome = await run.go(type(error))
            if type(outcome) is NotImplementedError:  # it is a RuntimeError too
                raise outcome
            run.require_steps(start or 0, index + 1)
            run.require_checkpoint(run.content(), "after the failure", index, run.files, *plan)
            reason = "Pass the step's own exception to plan."
            require(set(run.planned) == {error}, reason, input=given, got=run.planned)
            reason = "After the checkpoint, the step's error goes on to the caller."
            require(outcome is error, reason, input=given, expected=repr(error), got=outcome)


async def _retry_sleep():
    await asyncio.sleep(60)


async def _stream():
    for _ in range(200):
        await asyncio.sleep(0.3)


async def _command(clean_up):
    try:
        await asyncio.sleep(60)
    finally:
        await asyncio.sleep(clean_up)  # killing its processes


async def judge_cancels(lab, clock, root):
    for index, place, wait, clean_up in [
        (0, "a retry sleep", _retry_sleep, 0),
        (1, "a stream", _stream, 0),
        (2, "a command, which takes 40 s to kill", partial(_command, 40), 40),
        (3, "a command, which takes 0.5 s to kill", partial(_command, 0.5), 0.5),
    ]:
        with own_timeline(clock):
            given = f"run_task is cancelled after 1 s, while step {index} of 4 is in {place}"
            await _judge_cancel(Run(lab, clock, root, given), index, wait, clean_up)


async def _judge_cancel(run, index, wait, clean_up):
    clock, given, ended = run.clock, run.given, []

    async def step():
        try:
            await wait()
        finally:
            ended.append(clock.elapsed)
            run.files.append("written while stopping.py")

    run.plan, run.during[index] = ("user_control", "handoff"), step
    call = asyncio.ensure_future(run.go())
    await asyncio.wait([call], timeout=1)
    cancelled = clock.timeline.record("cancel").time
    call.cancel()
    await asyncio.wait([call])
    if not call.cancelled():
        reason = "The caller should get the CancelledError, or it will carry on."
        hint = "After saving the checkpoint, raise it again."
        fail(reason, input=given, expected="CancelledError", got=call.result(), hint=hint)
    hint = "A plain `await` passes a cancel on to the step, and waits for it to end."
    require(ended, "run_task has ended, but its step is still running.", input=given, hint=hint)
    late = clock.elapsed - cancelled - clean_up
    require(late < 0.01, f"The cancel took {late:g} s too long to work.", input=given, hint=hint)
    run.require_steps(0, index + 1)
    holds = run.planned and all(isinstance(e, asyncio.CancelledError) for e in run.planned)
    hint = "" if run.planned else "`except Exception` does not catch a CancelledError."
    require(holds, "Pass the CancelledError to plan.", input=given, got=run.planned, hint=hint)
    run.require_checkpoint(run.content(), "after the cancel", index, run.files, *run.plan)


async def _crashes(lab, clock, root, start):
    """Every state in which a crash can leave a new task, or a resumed one that stops early."""
    given = f"a task of 3 steps, resumed at step {start}" if start else "a new task of 3 steps"
    run = Run(lab, clock, root, given, STEPS[1:], content=start and saved(start))
    run.happened += range(start or 0)
    if start:
        ending = TimeoutError("30 s") if start == 1 else asyncio.CancelledError()
        run.during[2] = _raising(ending)
    with Crashes(run.path.parent, state=run.happened.copy) as crashes:
        run.mark = crashes.mark
        error = await run.go(OSError, asyncio.CancelledError)
    if getattr(error, "errno", None) == errno.EXDEV:
        reason = "Rule 6: your code renames a file from a folder that is on another file system."
        fail(reason, input=given, hint=_BESIDE)
    if isinstance(error, OSError) and not isinstance(error, TimeoutError):
        raise error
    expect(run.happened, [0, 1, 2], "Each step should run once, in order.", input=given)
    clock.timeline.clear()
    # Once a checkpoint is whole at the end, a torn one on the way is the copy's doing.
    for crash in crashes if crashes.refused_renames and _fields(run.content() or b"") else ():
        case = f"{given}; the process dies while your draft is being copied over {FILE}"
        reason = "Rule 6: a move from another file system is a copy, which a crash can cut short."
        content = crash.files.get(FILE)
        require(content is None or _fields(content), reason, input=case, got=content, hint=_BESIDE)
    return [(crash, f"{given}; the process dies {crash.where}") for crash in crashes]


async def judge_whole_files(lab, clock, root):
    hint = "Write another file in the same folder, close it, and move it over with os.replace."
    for start in (None, 1, 2):
        seen = False
        for crash, given in await _crashes(lab, clock, root, start):
            if seen := seen or FILE in crash.files:
                _parse(crash.files.get(FILE), "after the crash", given, hint)
        require(seen, "run_task never saved a checkpoint.", input=given)


async def judge_restarts(lab, clock, root):
    for start in (None, 1):
        for crash, given in await _crashes(lab, clock, root, start):
            with own_timeline(clock):
                given += f"\nthe steps {crash.state} have taken effect; run_task is called again"
                run = Run(lab, clock, root, given, STEPS[1:])
                run.path = crash.restore(run.path.parent / "restarted") / FILE
                run.happened += crash.state
                if FILE in crash.files:
                    _parse(crash.files[FILE], "after the crash", given)
                outcome = await run.go(FileExistsError)
                reason = f"The next run trips over what the crash left: {sorted(crash.files)}."
                require(not isinstance(outcome, FileExistsError), reason, input=given)
                reason = "Over both runs, each step should take effect exactly once."
                hint = ""
                if crash.state and FILE not in crash.files:
                    hint = "With no checkpoint before step 0, the next run cannot know it began."
                expect(run.happened, [0, 1, 2], reason, input=given, hint=hint)
                run.require_returned(outcome)
