"""Cases for run_once: every way that three sends can go, judged by what the far side saw."""

import asyncio
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from pytest_agentlab import Stop, described, expect, fail, require

SENDS, DELAY = 3, 1.0
OK, REFUSED = "a receipt", "NotSent"
DONE, DROPPED = "ReplyLost (it happened)", "ReplyLost (it did not happen)"
BROKEN, HANGS = "PermissionError", "no answer for a minute"
WORKS = "a true answer"


class Case(NamedTuple):
    sends: tuple
    idempotent: bool = False
    lookup: str | None = None  # what a lookup gives while the effect is in doubt
    in_doubt: bool = False
    happened: bool = False  # before the call
    receipt: str = "receipt-41"
    key: str = "release-7:2"

    def __str__(self):
        lookup = f"a lookup that gives {self.lookup}" if self.lookup else "no lookup"
        lines = [f"an effect that is {'not ' * (not self.idempotent)}idempotent, with {lookup}"]
        lines += [
            f"in_doubt=True, and it has {'not ' * (not self.happened)}happened"
        ] * self.in_doubt
        return "\n".join([*lines, f"its sends would give: {', '.join(self.sends)}"])


@contextmanager
def own_timeline(clock):
    """A failure in this block shows only the block's events, with times that start at 0."""
    began = clock.elapsed
    clock.timeline.clear()
    try:
        yield
    finally:
        events = clock.timeline.events
        events[:] = [replace(event, time=round(event.time - began, 6)) for event in events]


class FarSide:
    """Plays a case, and keeps track of what the answer can know."""

    def __init__(self, lab, clock, case):
        self.lab, self.clock, self.case = lab, clock, case
        self.happened, self.in_doubt = case.happened, case.in_doubt
        self.sends = self.lookups = 0
        self.lookup_failed = False  # since the last send
        self.final = None  # the receipt or error that should end the call, and when it was given
        self.waits = []  # before each send: the seconds, and whether a lookup came between
        self._since = clock.elapsed, 0
        self.effect = lab.Effect("publish", self.send, case.idempotent, case.lookup and self.lookup)
        self.complaint = None

    def _require(self, holds, reason, hint, **rows):
        """The answer might catch an ordinary failure, so this stops it and keeps the complaint."""
        if not holds:
            self.complaint = self.complaint or (reason, hint, rows)
            raise Halt

    def _shown(self, outcome):
        return f"the receipt {self.case.receipt!r}" if outcome == OK else outcome

    def _called(self, key):
        hint = "Under another key, the far side takes it for another effect."
        rows = {"expected": repr(self.case.key), "got": key}
        self._require(key == self.case.key, "Pass on the key that you were given.", hint, **rows)
        if self.final:
            what = "a receipt" if isinstance(self.final[0], str) else "another kind of error"
            hint = "An empty receipt is a receipt too. Catch only NotSent and ReplyLost."
            self._require(False, f"Your code went on after it had got {what}.", hint)

    async def _give(self, outcome):
        if outcome == HANGS:
            await asyncio.sleep(60)
        if outcome == REFUSED:
            raise self.lab.NotSent("connection refused")
        if outcome in (DONE, DROPPED, "ReplyLost"):
            raise self.lab.ReplyLost("connection reset")
        if outcome == BROKEN:
            self.final = PermissionError("403 forbidden"), self.clock.elapsed
            raise self.final[0]
        self.final = self.case.receipt, self.clock.elapsed
        return self.case.receipt

    async def send(self, key):
        outcome = (*self.case.sends, OK)[min(self.sends, len(self.case.sends))]
        self.sends += 1
        self.clock.timeline.record("call", self._shown(outcome), source="send")
        self._called(key)
        self._require(
            self.case.idempotent or not self.in_doubt,
            "Your code sent an effect that was in doubt, so it could happen twice.",
            "Only a lookup that answers None, or an idempotent effect, makes another send safe.",
        )
        hint = "MAX_SENDS counts every send, the first one too."
        self._require(self.sends <= SENDS, f"Your code made more than {SENDS} sends.", hint)
        self.waits.append((self.clock.elapsed - self._since[0], self.lookups > self._since[1]))
        self._since, self.lookup_failed = (self.clock.elapsed, self.lookups), False
        self.happened |= outcome in (OK, DONE)
        self.in_doubt |= outcome in (DONE, DROPPED)
        return await self._give(outcome)

    async def lookup(self, key):
        outcome = self.case.lookup if self.in_doubt else WORKS
        if outcome == WORKS:
            outcome = OK if self.happened else "None"
        self.lookups += 1
        self.clock.timeline.record("call", self._shown(outcome), source="lookup")
        self._called(key)
        if self.lookups > 100:
            raise Stop("Your code made 100 lookups, and still had not given up.")
        if outcome == "None":
            self.in_doubt = False
            return None
        self.lookup_failed = outcome != OK
        return await self._give(outcome)

    async def run(self):
        """What run_once returned, or the exception of the lab's that it raised."""
        options = {"in_doubt": True} if self.case.in_doubt else {}
        try:
            with described(self.case):
                outcome = await self.lab.run_once(self.effect, self.case.key, **options)
        except (Halt, PermissionError, *self._errors()) as error:
            outcome = error
        if self.complaint:
            reason, hint, rows = self.complaint
            fail(reason, input=str(self.case), hint=hint, **rows)
        return outcome

    def _errors(self):
        return self.lab.NotSent, self.lab.ReplyLost, self.lab.NeedsPerson

    def judge(self, outcome):
        case, given = self.case, str(self.case)
        if self.final:
            wanted, when = self.final
            if isinstance(wanted, str):
                expect(outcome, wanted, "Return the receipt that you got.", input=given)
            else:
                reason = "Any other exception goes on to the caller."
                require(outcome is wanted, reason, input=given, expected=repr(wanted), got=outcome)
            reason = "Your code waited, when it already had its outcome."
            require(self.clock.elapsed == when, reason, input=given)
            return
        may_send = self.sends < SENDS and (case.idempotent or not self.in_doubt)
        reason = f"Your code gave up after {self.sends} of {SENDS} sends, though another was safe."
        excused = self.in_doubt and self.lookup_failed
        require(not may_send or excused, reason, input=given, got=outcome)
        unasked = self.in_doubt and case.lookup and not self.lookup_failed and not case.idempotent
        reason = "The effect was in doubt, and your code did not use its lookup."
        hint = "Ask after every lost reply, the last one too."
        require(not unasked, reason, input=given, got=outcome, hint=hint)
        if self.in_doubt:
            wanted, reason = self.lab.NeedsPerson, "Nobody knows whether the effect happened."
            hint = "Neither a later NotSent nor a failed lookup says anything of an earlier send."
        else:
            wanted, reason = self.lab.NotSent, "The effect has certainly not happened."
            hint = "Without a lost reply, or once a lookup has answered None, there is no doubt."
        name = wanted.__name__
        raised = isinstance(outcome, wanted)
        require(
            raised, f"{reason} Raise {name}.", input=given, expected=name, got=outcome, hint=hint
        )

    def judge_waits(self):
        for number, (seconds, looked) in enumerate(self.waits, 1):
            wanted = DELAY if number > 1 else 0
            holds = seconds > wanted - 1e-3 and (looked or seconds < wanted + 1e-3)
            reason = f"Your code waited {seconds:g} s before send {number}, not {wanted:g} s."
            require(holds, reason, input=str(self.case))


class Halt(BaseException):
    """Ends a call that has already broken a rule."""


async def judge(lab, clock, cases, waits=False):
    for case in cases:
        with own_timeline(clock):
            side = FarSide(lab, clock, case)
            side.judge(await side.run())
            if waits:
                side.judge_waits()


async def judge_cancels(lab, clock):
    for moment, case in [
        ("the wait between two sends", Case((REFUSED, OK))),
        ("a send", Case((HANGS, OK), idempotent=True)),
        ("a lookup", Case((OK,), lookup=HANGS, in_doubt=True)),
    ]:
        with own_timeline(clock):
            side, began = FarSide(lab, clock, case), clock.elapsed
            call = asyncio.ensure_future(side.run())
            await asyncio.wait([call], timeout=DELAY / 2)
            calls = side.sends + side.lookups
            clock.timeline.record("cancel")
            call.cancel()
            await asyncio.wait([call])
            outcome = "CancelledError" if call.cancelled() else call.result()
            at_once = clock.elapsed - began < DELAY and side.sends + side.lookups == calls
            require(
                call.cancelled() and at_once,
                f"A cancel during {moment} should end run_once at once, with CancelledError.",
                input=f"{case}\nthe call is cancelled after {DELAY / 2} s",
                got=outcome,
                hint="time.sleep blocks the event loop, and a bare `except` swallows a cancel.",
            )


def _schedules(*failures):
    """Every way for the sends to go, shortest first."""
    runs = [run for count in range(SENDS + 1) for run in product(failures, repeat=count)]
    return [(*run, OK) if len(run) < SENDS else run for run in runs]


EVERY = _schedules(REFUSED, DONE, DROPPED)
KINDS = list(product((False, True), (None, WORKS)))

NEVER_LOST = [
    *(Case(sends, *kind) for sends in _schedules(REFUSED) for kind in KINDS),
    Case((OK,), receipt="", key="任务 9"),
]
NO_WAY_OUT = [
    Case(sends) for sends in EVERY if DONE not in sends[:-2] and DROPPED not in sends[:-2]
]
IDEMPOTENT = [Case(sends, idempotent=True) for sends in EVERY]
LOOKUPS = [
    *(Case(sends, lookup=WORKS) for sends in EVERY if DONE not in sends[:-2]),
    *(Case(sends, True, WORKS) for sends in _schedules(DROPPED) + _schedules(DONE)),
    Case((DONE, OK), lookup=WORKS, receipt=""),
    *(
        Case(sends, idempotent, failure)
        for sends in [(DONE, OK), (DROPPED, OK), (REFUSED, REFUSED, DONE)]
        for idempotent in (False, True)
        for failure in (REFUSED, "ReplyLost")
    ),
]
FROM_THE_START = [
    Case(sends, *kind, in_doubt=True, happened=happened)
    for sends in [(OK,), (REFUSED, REFUSED, OK), (REFUSED,) * SENDS]
    for kind in [*KINDS, (False, REFUSED)]
    for happened in (True, False)
]
WAITS = [
    Case((OK,)),
    Case((REFUSED, REFUSED, OK)),
    Case((DONE, DROPPED, OK), idempotent=True),
    Case((DROPPED, DROPPED, OK), lookup=WORKS),
    Case((REFUSED, OK), idempotent=True, in_doubt=True),
]
OTHER_ERRORS = [
    *(Case((BROKEN, OK), *kind) for kind in KINDS),
    Case((REFUSED, BROKEN, OK)),
    Case((DONE, BROKEN, OK), idempotent=True),
    Case((DONE, OK), lookup=BROKEN),
]
