"""One run of an agent through one schedule."""

import asyncio
import inspect
import io
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pytest_agentlab.promises.schedules import Schedule, Steps, played
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.environment import DUMMY_KEY
from pytest_agentlab.sim.script import Effect, Script, in_event_loop
from pytest_agentlab.sim.stop import Stop
from pytest_agentlab.sim.timeline import Event, Timeline

if TYPE_CHECKING:
    from pytest_agentlab.sim.model_server import ModelServer

SECRET = DUMMY_KEY
# The tasks that a cancelled agent leaves behind are watched for this many virtual seconds.
_AFTERMATH = 900
# Work that is due at the instant of a cancel runs first. Otherwise Python 3.11's wait_for can
# lose the cancel.
_SETTLING_TURNS = 25


class World:
    """What an agent is given: models in memory or at a URL, effects, a log and a dummy key."""

    secret = SECRET

    def __init__(self, schedule: Schedule, max_calls: int, cleanup: ExitStack) -> None:
        self._max_calls, self._cleanup = max_calls, cleanup
        self.model = self._new_model("", schedule.model)
        self.models = _Models({n: self._new_model(n, s) for n, s in schedule.models.items()})
        self.effect = self._new_effect("tool", schedule.effect)
        self.effects = _Effects(lambda name: self._new_effect(name, schedule.effects.get(name)))
        self.logged: list[str] = []
        self.problems: list[str] = []

    def _new_model(self, name: str, steps: Steps) -> Script:
        return Script(*played(steps), repeat=True, max_calls=self._max_calls, name=name)

    def _new_effect(self, name: str, steps: Steps | None) -> Effect:
        return Effect(*played(steps or ["ok"]), repeat=True, max_calls=self._max_calls, name=name)

    def log(self, line: object) -> None:
        self.logged.append(str(line))

    @cached_property
    def url(self) -> str:
        """The address of a model server that plays the same steps as `model` and `models`."""
        from pytest_agentlab.sim.model_server import ModelServer

        server = ModelServer()
        self._cleanup.callback(server.close)
        return self._attach(server)

    def _attach(self, server: "ModelServer") -> str:
        server.begin(self.model, self.models)
        self.problems = server.problems
        return server.url


class _Models(dict[str, Script]):
    def __missing__(self, name: str) -> Script:
        raise KeyError(f"No model is named {name!r}. Pass models={{{name!r}: ['ok']}}.")


class _Effects(dict[str, Effect]):
    """Makes each effect when it is first asked for."""

    def __init__(self, make: Callable[[str], Effect]) -> None:
        self._make = make

    def __missing__(self, name: str) -> Effect:
        if not isinstance(name, str) or not name:
            raise KeyError(f"An effect's name is a string that is not empty, not {name!r}.")
        return self.setdefault(name, self._make(name))


@dataclass
class Run:
    schedule: Schedule
    world: World
    timeline: Timeline
    result: Any = None
    error: BaseException | None = None
    """What the agent raised."""
    stop: Stop | None = None
    """Why the run had to be ended, even if the agent swallowed it."""
    is_async: bool = False
    ended: float = 0
    output: str = ""
    """All that was printed or logged."""

    @property
    def cancelled(self) -> bool:
        return bool(self.timeline.of("cancel"))


Agent = Callable[[World], Any]


def play(
    agent: Agent,
    schedule: Schedule,
    clock: Clock,
    *,
    max_calls: int,
    hours: int = 0,
    log_level: int = logging.INFO,
    make_world: Callable[[Schedule, int, ExitStack], World] = World,
) -> Run:
    """Run a sync or async agent from the start of time, `hours` east of UTC.

    `logging` is captured from `log_level` up. At DEBUG, the SDKs themselves log every error whole.
    """
    if in_event_loop():
        raise RuntimeError("The gauntlet starts its own event loops: call it from a plain def.")
    clock.reset()
    if hours:
        clock.utc_offset = hours
    earlier, Stop.first = Stop.first, None
    try:
        with _captured(log_level) as output, ExitStack() as cleanup:
            run = Run(schedule, make_world(schedule, max_calls, cleanup), clock.timeline)
            try:
                outcome = agent(run.world)
                if inspect.isawaitable(outcome):
                    run.is_async = True
                    outcome = asyncio.run(_supervise(outcome, run, clock))
                run.result = outcome
            except NotImplementedError:
                raise
            except (Exception, asyncio.CancelledError, Stop) as error:
                run.error = error
        run.stop = Stop.first
    finally:
        Stop.first = earlier
    run.ended = run.ended or clock.elapsed
    run.timeline = Timeline(clock.timeline, now=lambda: run.ended)
    run.output = "\n".join([*run.world.logged, output.getvalue()])
    return run


async def _supervise(agent: Awaitable[Any], run: Run, clock: Clock) -> Any:
    cancel_at = run.schedule.cancel_at
    if cancel_at is None:
        return await agent
    task = asyncio.ensure_future(agent)
    await asyncio.wait([task], timeout=cancel_at)
    for _ in range(_SETTLING_TURNS):
        await asyncio.sleep(0)
    if task.cancel() or clock.elapsed > cancel_at:
        # The cancel is recorded at the time it was due, because an agent that blocks the loop
        # gets it late or never.
        events = clock.timeline.events
        events.insert(sum(e.time <= cancel_at for e in events), Event(cancel_at, "cancel"))
        await asyncio.wait([task])
        run.ended = clock.elapsed
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=_AFTERMATH)
    return task.result()


@contextmanager
def _captured(log_level: int) -> Iterator[io.StringIO]:
    output, root = io.StringIO(), logging.getLogger()
    # asyncio logs a line at DEBUG for every new event loop, which is not the agent's output.
    loops = logging.getLogger("asyncio")
    handlers, level, loops_level = root.handlers, root.level, loops.level
    loops.setLevel(max(loops_level, logging.INFO))
    root.handlers = [logging.StreamHandler(output)]
    root.setLevel(min(level, log_level))
    try:
        with redirect_stdout(output), redirect_stderr(output):
            yield output
    finally:
        root.handlers = handlers
        root.setLevel(level)
        loops.setLevel(loops_level)
