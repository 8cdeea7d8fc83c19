"""A script: a callable that returns or raises each of its steps in turn."""

import sys
import time
from collections.abc import Callable, Coroutine, Generator
from dataclasses import dataclass
from functools import cache
from typing import Any

from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.faults import Fault, PromptTooLong, ReplyLost, Stall
from pytest_agentlab.sim.replies import Reply, ToolCall
from pytest_agentlab.sim.stop import ScriptExhausted
from pytest_agentlab.sim.timeline import Timeline


@dataclass(frozen=True)
class Call:
    time: float
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    step: Any


class Script:
    """Plays one step per call: an exception (or its class) is raised, anything else is returned.

    Both `call()` and `await call()` work. `call.sync` is a plain function and `call.aio` a real
    `async def`, for code that looks at which it was given or that makes a task of the call.
    With `repeat=True` the last step plays again and again, up to `max_calls` calls in all.
    `name` labels the calls in the timeline.
    """

    def __init__(
        self, *steps: Any, repeat: bool = False, max_calls: int = 1000, name: str = ""
    ) -> None:
        if repeat and not steps:
            raise ValueError("repeat=True needs a step to repeat.")
        self.steps = [_instance(step) for step in steps]
        self.repeat, self.max_calls, self.name = repeat, max_calls, name
        self.calls: list[Call] = []
        self.__name__ = self.__qualname__ = name or "script"
        self._measures = any(isinstance(step, PromptTooLong) for step in self.steps)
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
        if isinstance(step, Stall):
            return _play_async(step)
        return _awaitable(_play(step))

    @property
    def call_count(self) -> int:
        return len(self.calls)

    @property
    def remaining(self) -> list[Any]:
        """The steps that have not been played."""
        return self.steps[len(self.calls) :]

    @property
    def timeline(self) -> Timeline:
        """The running clock's timeline; with no clock, one of the script's own."""
        clock = Clock.current()
        return clock.timeline if clock else self._own_timeline

    def take(self, /, *args: Any, **kwargs: Any) -> Any:
        """Record a call and give its step, without playing it."""
        __tracebackhide__ = True
        made, clock = len(self.calls), Clock.current()
        if made >= (self.max_calls if self.repeat else len(self.steps)):
            self.timeline.record("call", "one call too many", source=self.name)
            if self.repeat:
                raise ScriptExhausted(f"The code made {made:,} calls and still had not given up.")
            steps = "1 step" if made == 1 else f"{made} steps"
            raise ScriptExhausted(f"The code made call {made + 1}, but the script has {steps}.")
        step = self.steps[min(made, len(self.steps) - 1)]
        if isinstance(step, Fault):
            step.fire(clock.now.timestamp() if clock else time.time())
        size = len(repr((args, kwargs))) if self._measures else 0
        event = self.timeline.record("call", describe(step), step, self.name, size)
        self.calls.append(Call(event.time, args, kwargs, step))
        return step

    def __repr__(self) -> str:
        steps = [*map(repr, self.steps), *(["repeat=True"] if self.repeat else [])]
        return f"{type(self).__name__}({', '.join(steps)})"


class Effect(Script):
    """A script for a call that changes the world, such as a charge or a publish.

    A call takes effect if its step is a reply or `ReplyLost`, unless one with the same
    `idempotency_key=` already has. The timeline names each effect by the other arguments.
    """

    def __init__(
        self, *steps: Any, repeat: bool = False, max_calls: int = 1000, name: str = "tool"
    ) -> None:
        super().__init__(*steps, repeat=repeat, max_calls=max_calls, name=name)
        self._keys: list[object] = []

    def take(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        step = super().take(*args, **kwargs)
        key = kwargs.pop("idempotency_key", None)
        arrived = isinstance(step, ReplyLost) or not isinstance(step, BaseException)
        if arrived and not (key and key in self._keys):
            self._keys.append(key)
            words = [*map(repr, args), *(f"{k}={v!r}" for k, v in sorted(kwargs.items()))]
            self.timeline.record("effect", ", ".join(words) or self.name, source=self.name)
        return step


def describe(step: object) -> str:
    """A step as a timeline shows it."""
    if isinstance(step, Fault | Reply):
        return step.summary
    if isinstance(step, ToolCall):
        return f"asks for {step.name}"
    if isinstance(step, BaseException):
        return f"{type(step).__name__}: {step}".removesuffix(": ")
    return f"<{type(step).__name__}>" if type(step).__repr__ is object.__repr__ else repr(step)


def _instance(step: Any) -> Any:
    return step() if isinstance(step, type) and issubclass(step, BaseException | Reply) else step


def _play(step: Any) -> Any:
    __tracebackhide__ = True
    if isinstance(step, Stall):
        clock = Clock.current()
        (clock.advance if clock else time.sleep)(step.seconds)
    if isinstance(step, BaseException):
        raise step.with_traceback(None)
    return step


async def _play_async(step: Any) -> Any:
    __tracebackhide__ = True
    if isinstance(step, Stall):
        await hang(step.seconds)
        raise step.with_traceback(None)
    return _play(step)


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


class _Ready:
    """Awaiting it gives the step itself."""

    step: Any

    def __await__(self) -> Generator[Any, None, Any]:
        yield from ()
        return self.step


class _ReadyObject(_Ready):
    """Stands for a step whose type cannot be subclassed."""

    def __eq__(self, other: object) -> bool:
        return bool(self.step == other)

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return bool(self.step)

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("step"), name)

    def __repr__(self) -> str:
        return repr(self.step)


@cache
def _ready_type(base: type) -> Any:
    # asyncio.gather keeps its arguments in a dict.
    hashed_as = object if base in (list, dict, tuple) else base
    return type(base.__name__, (base, _Ready), {"__hash__": hashed_as.__hash__})


def _awaitable(step: Any) -> Any:
    """A value that equals the step if it is used as it is, and gives the step if awaited."""
    plain = type(step) in (str, bytes, int, float, tuple, list, dict)
    ready = _ready_type(type(step))(step) if plain else _ReadyObject()  # type: ignore[arg-type]
    ready.step = step
    return ready
