"""Cases for run_once: every way that three sends can go, judged by what the far side saw."""

import asyncio
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from pytest_agentlab import Stop, described, expect, fail, require, show
from pytest_agentlab.strategies import deep_subclass, errors, texts

SENDS, DELAY = 3, 1.0
OK, REFUSED = "a receipt", "NotSent"
DONE, DROPPED = "ReplyLost (it happened)", "ReplyLost (it did not happen)"
LOST, BROKEN = "ReplyLost", "another error"
WORKS = "a true answer"


class Case(NamedTuple):
    sends: tuple
    idempotent: bool = False
    lookup: tuple = ()  # what lookups give while the effect is in doubt; the last repeats
    in_doubt: bool = False
    happened: bool = False  # before the call
    receipt: str = "receipt-41"
    key: str = "release-7:2"
    takes: float = 0  # seconds, for each send and lookup
    subclasses: bool = False  # of NotSent and ReplyLost
    error: type = PermissionError  # what BROKEN raises

    def __str__(self):
        lookup = f"lookups that give {', then '.join(self.lookup)}" if self.lookup else "no lookup"
        lines = [f"an effect that is {'' if self.idempotent else 'not '}idempotent, with {lookup}"]
        if self.in_doubt:
            lines.append(f"in_doubt=True, and it has {'' if self.happened else 'not '}happened")
        lines.append(f"its sends would give: {', '.join(self.sends)}")
        if self.takes:
            lines.append(f"each call takes {self.takes:g} s")
        if self.subclasses:
            lines.append("its errors are of subclasses of NotSent and ReplyLost")
        return "\n".join(lines).replace(BROKEN, self.error.__name__)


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
        # Before each send: the seconds since the last one ended, and since the last call ended.
        self.waits = []
        self._send_ended = self._call_ended = clock.elapsed
        self._answers = list(case.lookup)
        lookup = self.lookup if case.lookup else None
        self.effect = lab.Effect("publish", self.send, case.idempotent, lookup)
        self.complaint = None

    def _require(self, holds, reason, hint, **rows):
        """The answer might catch an ordinary failure, so this stops it and keeps the complaint."""
        if not holds:
            self.complaint = self.complaint or (reason, hint, rows)
            raise Halt

    def _shown(self, outcome):
        words = {OK: f"the receipt {show(self.case.receipt)}", BROKEN: self.case.error.__name__}
        return words.get(outcome, outcome)

    def _called(self, key):
        hint = "Under another key, the far side takes it for another effect."
        rows = {"expected": show(self.case.key), "got": key}
        self._require(key == self.case.key, "Pass on the key that you were given.", hint, **rows)
        if self.final:
            what = "a receipt" if isinstance(self.final[0], str) else "another kind of error"
            hint = "An empty receipt is a receipt too." if self.final[0] == "" else ""
            self._require(False, f"Your code went on after it had got {what}.", hint)

    async def _take_time(self):
        if self.case.takes:
            over = asyncio.Event()  # unlike a sleep, this is not shown as a wait of the answer's
            asyncio.get_running_loop().call_later(self.case.takes, over.set)
            await over.wait()
        self._call_ended = self.clock.elapsed

    def _give(self, outcome):
        if outcome in (REFUSED, DONE, DROPPED, LOST):
            kind = self.lab.NotSent if outcome == REFUSED else self.lab.ReplyLost
            raise (deep_subclass(kind) if self.case.subclasses else kind)("connection failed")
        if outcome == BROKEN:
            self.final = self.case.error("It failed."), self.clock.elapsed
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
        now = self.clock.elapsed
        # After a lookup that failed, the answer may wait for as long as it likes.
        idle = 0 if self.lookup_failed else now - self._call_ended
        self.waits.append((now - self._send_ended, idle))
        self.lookup_failed = False
        self.happened |= outcome in (OK, DONE)
        self.in_doubt |= outcome in (DONE, DROPPED)
        await self._take_time()
        self._send_ended = self.clock.elapsed
        return self._give(outcome)

    async def lookup(self, key):
        outcome = WORKS
        if self.in_doubt:
            outcome = self._answers.pop(0) if self._answers[1:] else self._answers[0]
        if outcome == WORKS:
            outcome = OK if self.happened else "None"
        self.lookups += 1
        self.clock.timeline.record("call", self._shown(outcome), source="lookup")
        self._called(key)
        if self.lookups > 100:
            raise Stop("Your code made 100 lookups, and still had not given up.")
        await self._take_time()
        if outcome == "None":
            self.in_doubt = self.lookup_failed = False
            return None
        self.lookup_failed = outcome != OK
        return self._give(outcome)

    async def run(self, *, complain=True):
        """What run_once returned, or the exception of the lab's that it raised."""
        options = {"in_doubt": True} if self.case.in_doubt else {}
        try:
            with described(self.case):
                outcome = await self.lab.run_once(self.effect, self.case.key, **options)
        except (Halt, self.case.error, *self._errors()) as error:
            if type(error) is NotImplementedError:  # it is a RuntimeError too
                raise
            outcome = error
        if complain and self.complaint:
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
        hint = "Ask after every lost reply, the last one too." if self.sends == SENDS else ""
        require(not unasked, reason, input=given, got=outcome, hint=hint)
        if self.in_doubt:
            wanted, reason = self.lab.NeedsPerson, "Nobody knows whether the effect happened."
            hint = "Only a lookup that answers ends the doubt."
        else:
            wanted, reason = self.lab.NotSent, "The effect has certainly not happened."
            hint = "Without a lost reply, or once a lookup has answered None, there is no doubt."
        name = wanted.__name__
        raised = isinstance(outcome, wanted)
        hint = hint if isinstance(outcome, self.lab.NotSent | self.lab.NeedsPerson) else ""
        require(
            raised, f"{reason} Raise {name}.", input=given, expected=name, got=outcome, hint=hint
        )

    def judge_waits(self):
        for number, (since_send, idle) in enumerate(self.waits, 1):
            wanted = DELAY if number > 1 else 0
            seconds = idle if idle > wanted else since_send
            reason = f"Your code waited {seconds:g} s before send {number}, not {wanted:g} s."
            holds = since_send > wanted - 1e-3 and idle < wanted + 1e-3
            require(holds, reason, input=str(self.case))


class Halt(BaseException):
    """Ends a call that has already broken a rule."""


async def judge(lab, clock, cases):
    for case in cases:
        with own_timeline(clock):
            side = FarSide(lab, clock, case)
            side.judge(await side.run())


async def judge_waits(lab, clock):
    """This passes over a wrong outcome, which costs points in another check."""
    for case in WAITS:
        with own_timeline(clock):
            side = FarSide(lab, clock, case)
            outcome = await side.run(complain=False)
            side.judge_waits()
            if case is WAITS[0]:
                side.judge(outcome)


async def judge_other_errors(lab, clock):
    await judge(lab, clock, [*OTHER_ERRORS, Case((BROKEN, OK), error=lab.NeedsPerson)])


async def judge_cancels(lab, clock):
    """Cancel in the middle of every send, lookup and wait in turn."""
    for case in CANCELLED:
        moment = DELAY / 2
        while await _cancel(lab, clock, case, moment):
            moment += DELAY


async def _cancel(lab, clock, case, moment):
    """Returns False if the call was over before that moment."""
    with own_timeline(clock):
        side, due = FarSide(lab, clock, case), clock.elapsed + moment
        given = f"{case}\nthe call is cancelled after {moment} s"
        call = asyncio.ensure_future(side.run(complain=False))
        await asyncio.wait([call], timeout=moment)
        reason = "Rule 4: no other task could run while your code waited."
        hint = "time.sleep blocks the event loop. Await asyncio.sleep."
        require(clock.elapsed < due + 0.01, reason, input=given, hint=hint)
        if call.done():
            call.result()
            return False
        calls = side.sends + side.lookups
        clock.timeline.record("cancel")
        call.cancel()
        await asyncio.wait([call])
        at_once = clock.elapsed < due + 0.01 and side.sends + side.lookups == calls
        if not (call.cancelled() and at_once):
            reason = "Rule 6: a cancel should end run_once at once, with CancelledError."
            fail(
                reason,
                input=given,
                got=asyncio.CancelledError() if call.cancelled() else call.result(),
            )
        return moment < 10


def _schedules(*failures):
    """Every way for the sends to go, shortest first."""
    runs = [run for count in range(SENDS + 1) for run in product(failures, repeat=count)]
    return [(*run, OK) if len(run) < SENDS else run for run in runs]


EVERY = _schedules(REFUSED, DONE, DROPPED)
KINDS = list(product((False, True), ((), (WORKS,))))
# Keys and receipts that careless code would change, or take for none.
_TEXTS = [{"receipt": text, "key": text} for text in [*texts("v2"), "None", "0"]]

NEVER_LOST = [
    *(Case(sends, *kind) for sends in _schedules(REFUSED) for kind in KINDS),
    *(Case((REFUSED, OK), **more) for more in _TEXTS),
    Case((REFUSED, REFUSED, OK), subclasses=True),
    Case((REFUSED, REFUSED, OK), takes=3600),
]
NO_WAY_OUT = [
    *(Case(sends) for sends in EVERY if DONE not in sends[:-2] and DROPPED not in sends[:-2]),
    Case((DONE, OK), subclasses=True),
]
IDEMPOTENT = [Case(sends, idempotent=True) for sends in EVERY]
LOOKUPS = [
    *(Case(sends, lookup=(WORKS,)) for sends in EVERY if DONE not in sends[:-2]),
    *(Case(sends, True, (WORKS,)) for sends in EVERY),
    *(Case((DONE, OK), lookup=(WORKS,), **more) for more in _TEXTS),
    *(
        Case(sends, idempotent, lookup)
        for sends in [
            (DONE, OK),
            (REFUSED, REFUSED, DONE),
            (DROPPED, DONE, REFUSED),
            (DROPPED,) * 3,
        ]
        for idempotent in (False, True)
        for lookup in [(REFUSED,), (LOST,), (LOST, WORKS), (WORKS, REFUSED)]
    ),
    Case((DROPPED, DONE), lookup=(WORKS,), takes=3600),
    Case((DONE, OK), lookup=(LOST,), subclasses=True),
]
FROM_THE_START = [
    *(
        Case(sends, *kind, in_doubt=True, happened=happened)
        for sends in [(OK,), (REFUSED, REFUSED, OK), (REFUSED,) * 3, (DONE, OK), (DROPPED,) * 3]
        for kind in [*KINDS, (False, (REFUSED,)), (False, (LOST,)), (True, (LOST,))]
        for happened in (True, False)
    ),
    *(Case((OK,), False, (WORKS,), True, True, **more) for more in _TEXTS),
]
WAITS = [
    Case((REFUSED, REFUSED, OK)),
    *(
        Case((*sends, OK), *kind, in_doubt=in_doubt)
        for sends in product((REFUSED, DROPPED), repeat=2)
        for kind in KINDS
        for in_doubt in (False, True)
    ),
    Case((REFUSED, DROPPED, OK), idempotent=True, takes=5),
    Case((DROPPED, DROPPED, OK), idempotent=True, lookup=(LOST,)),
]
OTHER_ERRORS = [
    *(Case((BROKEN, OK), *kind) for kind in KINDS),
    *(
        case._replace(error=kind)
        for kind in [ConnectionResetError, *map(type, errors()[:-1])]
        for case in [
            Case((REFUSED, BROKEN, OK)),
            Case((DONE, BROKEN, OK), idempotent=True),
            Case((DONE, OK), lookup=(BROKEN,)),
        ]
    ),
    Case((REFUSED, REFUSED, BROKEN)),
    Case((REFUSED, REFUSED, DONE), lookup=(BROKEN,)),
    Case((DONE, OK), idempotent=True, lookup=(BROKEN,)),
    Case((OK,), lookup=(BROKEN,), in_doubt=True),
]
CANCELLED = [
    Case((REFUSED, REFUSED, OK), takes=DELAY),
    Case((DONE, DONE, OK), idempotent=True, takes=DELAY),
    Case((DROPPED, DONE), lookup=(WORKS,), in_doubt=True, takes=DELAY),
]
