"""A script: a callable that returns or raises each of its steps in turn."""

import sys
import threading
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from functools import partial
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, cast

from pytest_agentlab.sim.attempts import Attempt, Retries
from pytest_agentlab.sim.awaitables import awaitable
from pytest_agentlab.sim.clock.scheduler import active, running, to_ticks
from pytest_agentlab.sim.faults import Fault, NoAnswer, PromptTooLong, ReplyLost, Stall
from pytest_agentlab.sim.replies import Reply, ToolCall, as_reply
from pytest_agentlab.sim.stop import EndlessWaiting, ScriptExhausted
from pytest_agentlab.sim.timeline import Event, Timeline
from pytest_agentlab.sim.timing import RateLimit, Slow, made, without_delay

if TYPE_CHECKING:
    from pytest_agentlab.sim.clock import Clock


@dataclass(frozen=True)
class Call:
    time: float
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    step: Any


class Script:
    """Plays one step per call: an exception (or its class) is raised, anything else is returned.

    A step that is a function is first called with the call's arguments, and gives the real step.
    Both `call()` and `await call()` work. `call.sync` is a plain function and `call.aio` a real
    `async def`, for code that looks at which it was given or that makes a task of the call.
    With `repeat=True` the last step plays again and again, up to `max_calls` calls in all.
    `name` labels the calls in the timeline. `limit` refuses the calls that come too fast.
    """

    def __init__(
        self,
        *steps: Any,
        repeat: bool = False,
        max_calls: int = 1000,
        name: str = "",
        limit: RateLimit | None = None,
    ) -> None:
        if repeat and not steps:
            raise ValueError("repeat=True needs a step to repeat.")
        self.steps = [made(step) for step in steps]
        self.repeat, self.max_calls, self.name, self.limit = repeat, max_calls, name, limit
        self.calls: list[Call] = []
        self.__name__ = self.__qualname__ = name or "script"
        self._played = 0
        self._retries = Retries()
        self._lock = threading.RLock()
        self._measures = any(isinstance(without_delay(s), PromptTooLong) for s in self.steps)
        self._began = time.monotonic()
        self._own_timeline = Timeline(now=lambda: time.monotonic() - self._began)

        def sync(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            return _play(self.take(*args, **kwargs))

        async def aio(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            return await _play_async(self.take(*args, **kwargs))

        self.sync: Callable[..., Any] = sync
        self.aio: Callable[..., Coroutine[Any, Any, Any]] = aio

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        step = self.take(*args, **kwargs)
        if not in_event_loop():
            return _play(step)
        if isinstance(step, Stall | Slow):
            return _play_async(step)
        return awaitable(_play(step))

    @property
    def call_count(self) -> int:
        return len(self.calls)

    @property
    def remaining(self) -> list[Any]:
        """The steps that have not been played."""
        return self.steps[self._played :]

    @property
    def timeline(self) -> Timeline:
        """The running clock's timeline; with no clock, one of the script's own."""
        clock = _current_clock()
        return clock.timeline if clock else self._own_timeline

    def take(self, /, *args: Any, **kwargs: Any) -> Any:
        """Record a call and give its step, without playing it."""
        __tracebackhide__ = True
        return self.answer(Attempt(args, kwargs))

    def answer(self, attempt: Attempt) -> Any:
        """Like `take`, for a model server, which knows more of a call than its arguments."""
        __tracebackhide__ = True
        with self._lock:
            self._require_a_step()
            clock = _current_clock()
            now = clock.elapsed if clock else time.monotonic()
            refusal = self.limit.refusal(now) if self.limit else None
            step = refusal or self._next_step(attempt)
            self._record(attempt, step)
            return step

    def _require_a_step(self) -> None:
        __tracebackhide__ = True
        count = len(self.calls)
        if (self.repeat or self.limit) and count >= self.max_calls:
            reason = f"The code made {count:,} calls and still had not given up."
        elif not self.repeat and not self.remaining:
            steps = "1 step" if len(self.steps) == 1 else f"{len(self.steps)} steps"
            reason = f"The code made call {count + 1}, but the script has {steps}."
        else:
            return
        self.timeline.record("call", "one call too many", source=self.name)
        raise ScriptExhausted(reason)

    def _next_step(self, attempt: Attempt) -> Any:
        self._played += 1
        return evaluated(self.steps[min(self._played, len(self.steps)) - 1], attempt)

    def _record(self, attempt: Attempt, step: Any) -> None:
        takes, step = step.seconds if isinstance(step, Slow) else 0, without_delay(step)
        clock, timeline = _current_clock(), self.timeline
        if isinstance(step, Fault):
            step.fire((clock.now.timestamp() if clock else time.time()) + takes)
        size = attempt.size if self._measures else 0
        call = self._retries.number(attempt, step)
        event = Event(timeline.now(), "call", describe(step), step, self.name, size, call, takes)
        timeline.events.append(event)
        self.calls.append(Call(event.time, attempt.args, attempt.kwargs, step))

    def __repr__(self) -> str:
        parts = list(map(repr, self.steps))
        if self.repeat:
            parts.append("repeat=True")
        if self.limit:
            parts.append(f"limit={self.limit!r}")
        return f"{type(self).__name__}({', '.join(parts)})"


class Effect(Script):
    """A script for a call that changes the world, such as a charge or a publish.

    A call takes effect if its step is a reply or `ReplyLost`, unless one with the same
    `idempotency_key=` already has. The timeline names each effect by the other arguments.
    """

    def __init__(self, *steps: Any, name: str = "tool", **options: Any) -> None:
        super().__init__(*steps, name=name, **options)
        self._keys: list[object] = []

    def _record(self, attempt: Attempt, step: Any) -> None:
        super()._record(attempt, step)
        step, named = without_delay(step), dict(attempt.kwargs)
        key = named.pop("idempotency_key", None)
        arrived = isinstance(step, ReplyLost) or not isinstance(step, BaseException)
        if arrived and not (key and key in self._keys):
            self._keys.append(key)
            words = [*map(repr, attempt.args), *(f"{k}={v!r}" for k, v in sorted(named.items()))]
            self.timeline.record("effect", ", ".join(words) or self.name, source=self.name)


def _current_clock() -> "Clock | None":
    """The same as `Clock.current()`, without loading the clock if none has been started."""
    return cast("Clock", running[-1].ledger) if running else None


def is_function(step: object) -> bool:
    """A class or a mock can be called too, but as a step it is a value to return."""
    return isinstance(step, FunctionType | MethodType | partial)


def evaluated(step: Any, attempt: Attempt) -> Any:
    """The step itself, or what it gives for this attempt if it is a function."""
    if isinstance(step, Slow) and is_function(step.step):
        return replace(step, step=evaluated(step.step, attempt))
    if not is_function(step):
        return step
    return made(step(attempt.request) if attempt.request else step(*attempt.args, **attempt.kwargs))


def describe(step: object) -> str:
    """A step as a timeline shows it."""
    if isinstance(step, Fault | Reply):
        return step.summary
    if isinstance(step, ToolCall):
        return as_reply(step).summary
    if isinstance(step, BaseException):
        return f"{type(step).__name__}: {step}".removesuffix(": ")
    return f"<{type(step).__name__}>" if type(step).__repr__ is object.__repr__ else repr(step)


def _delays(step: Any) -> list[float]:
    """The seconds that pass before a step's outcome."""
    if isinstance(step, Slow):
        return [step.seconds, *_delays(step.step)]
    return [step.seconds] if isinstance(step, Stall) else []


def _outcome(step: Any) -> Any:
    __tracebackhide__ = True
    step = without_delay(step)
    if isinstance(step, NoAnswer):
        raise EndlessWaiting(step.NO_TIME_OUT)
    if isinstance(step, BaseException):
        raise step.with_traceback(None)
    return step


def _play(step: Any) -> Any:
    __tracebackhide__ = True
    for seconds in _delays(step):
        if scheduler := active():
            scheduler.sleep_until(scheduler.now + to_ticks(seconds))
        elif clock := _current_clock():
            clock.advance(seconds)
        else:
            time.sleep(seconds)
    return _outcome(step)


async def _play_async(step: Any) -> Any:
    __tracebackhide__ = True
    for seconds in _delays(step):
        await hang(seconds)
    return _outcome(step)


async def hang(seconds: float) -> None:
    """Let time pass inside a call. The caller did not choose to wait, so it is not a sleep."""
    import asyncio

    over = asyncio.Event()
    timer = asyncio.get_running_loop().call_later(seconds, over.set)
    try:
        await over.wait()
    finally:
        timer.cancel()


def in_event_loop() -> bool:
    try:
        return bool(sys.modules["asyncio"].get_running_loop())
    except (KeyError, RuntimeError):
        return False
