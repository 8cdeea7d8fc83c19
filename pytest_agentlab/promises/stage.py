"""What the gauntlet puts around an agent: a model server, a clock, and a watch on its logs."""

import io
import logging
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from pytest_agentlab.promises.conversation import Conversation, Model
from pytest_agentlab.promises.schedules import Schedule, Steps, played
from pytest_agentlab.promises.world import Agent, Run, World, play
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.swaps import swapped

if TYPE_CHECKING:
    from pytest_agentlab.sim.model_server import ModelServer


class Stage:
    """Runs one agent through schedule after schedule. The server keeps its address throughout."""

    def __init__(self, agent: Agent, clock: Clock, server: "ModelServer", seed: int) -> None:
        self.agent, self.clock, self.server, self.seed = agent, clock, server, seed
        self.streams = [sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__]
        self.root_handlers = [
            handler
            for handler in logging.getLogger().handlers
            if not type(handler).__module__.startswith("_pytest.")
        ]

    def play(self, schedule: Schedule, max_calls: int) -> Run:
        __tracebackhide__ = True
        random.seed(self.seed)
        run = play(self.agent, schedule, self.clock, max_calls=max_calls, make_world=self._world)
        self.server.require_supported()
        return run

    def _world(self, schedule: Schedule, max_calls: int, cleanup: ExitStack) -> World:
        world = _FollowingWorld(schedule, max_calls, cleanup)
        vars(world)["url"] = world._attach(self.server)
        cleanup.callback(self.server.hang_up)
        self._watch_output(world, cleanup)
        return world

    def _watch_output(self, world: World, cleanup: ExitStack) -> None:
        """Collect what really comes out, after any filter or formatter that hides keys."""
        root, format_record = logging.getLogger(), logging.Handler.format

        def format_and_log(handler: logging.Handler, record: logging.LogRecord) -> str:
            text = format_record(handler, record)
            if not hasattr(handler, "queue"):  # The handlers behind a queue format it again.
                world.log(text)
            return text

        cleanup.enter_context(swapped(logging.Handler, "format", format_and_log))
        if self.root_handlers:  # `play` puts the root's handlers back.
            root.handlers = list(map(_silent_copy, self.root_handlers))
        # A logging library may have kept one of these streams from before they were redirected.
        for stream in {id(each): each for each in self.streams}.values():
            if hasattr(stream, "__dict__"):
                cleanup.enter_context(swapped(stream, "write", sys.stderr.write))


def _silent_copy(handler: logging.Handler) -> logging.Handler:
    silent = logging.StreamHandler(io.StringIO())
    silent.filters, silent.formatter = list(handler.filters), handler.formatter
    return silent


class _FollowingWorld(World):
    def __init__(self, *args: Any) -> None:
        self._failed: dict[Conversation, int] = {}
        super().__init__(*args)

    def _new_model(self, name: str, steps: Steps) -> Model:
        return Model(*played(steps), failed=self._failed, max_calls=self._max_calls, name=name)


@contextmanager
def staged(agent: Agent, seed: int, allow_unsupported: bool) -> Iterator[Stage]:
    __tracebackhide__ = True
    from pytest_agentlab.sim.model_server import ModelServer

    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        clock = stack.enter_context(Clock())
        server = ModelServer(allow_unsupported=allow_unsupported)
        stack.callback(server.close)
        yield Stage(agent, clock, server, seed)
