"""The gauntlet: runs an agent through many schedules, and reports the shortest that breaks it."""

import functools
import inspect
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from textwrap import indent
from typing import Any

from pytest_agentlab.promises import assertions, endings
from pytest_agentlab.promises.assertions import BrokenPromise
from pytest_agentlab.promises.schedules import Outage, Schedule, schedules, single_faults
from pytest_agentlab.promises.world import SECRET, Agent, Run, play
from pytest_agentlab.sim import faults as f
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.script import Script

FAULTS = (
    f.Overloaded(),
    f.RateLimited(retry_after=7),
    f.RateLimited(retry_after=20, form="ms"),
    f.RateLimited(retry_after=45, form="date"),
    f.ConnectionReset(),
    f.ServerError(),
    f.BadGateway(),
    f.StreamCut(),
    f.StreamError(),
    f.Stall(),
    f.QuotaExhausted(),
    f.Unauthorized(SECRET),
    f.PromptTooLong(),
)
EFFECT_FAULTS = (f.ReplyLost(), f.ConnectionReset())
# Odd times, so that a cancel does not fall at the very end of a wait.
_SOON = 0.013
_CANCELS = (_SOON, 3 + _SOON, 30 + _SOON)
_ABOUT_CALLS = ("never_retries_hopeless", "waits_as_asked", "backs_off")


class GauntletFailure(AssertionError):
    """`promise` is the name of the one that broke, and `schedule` the shortest that breaks it."""

    def __init__(self, promise: str, error: AssertionError, schedule: Schedule) -> None:
        faults = f"{schedule.size} fault{'s' * (schedule.size != 1)}"
        super().__init__(
            f"Broken promise: {promise}\n{error}\n"
            f"The shortest schedule has {faults}. To paste into a test:\n"
            + indent(str(schedule), "    ")
        )
        self.promise, self.schedule = promise, schedule


@dataclass(frozen=True, kw_only=True)
class Gauntlet:
    """Use it as a test's decorator, or call `run`. An agent is a function of a `World`."""

    replies: Sequence[Any] = ("ok",)
    """What the model says when nothing goes wrong. The last one repeats."""
    faults: Sequence[Any] = FAULTS
    effect_faults: Sequence[Any] = EFFECT_FAULTS
    max_calls: int = 20
    max_seconds: float = 3600
    survives: int = 2
    """The number of passing faults that the agent must get through."""
    skip: Collection[str] = ()
    """Names of promises that are not checked."""
    schedules: int = 100
    """How many Hypothesis generates, after each fault has been tried alone and as an outage."""
    seed: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.skip, str):
            object.__setattr__(self, "skip", [self.skip])
        if unknown := set(self.skip) - set(self._promises()):
            known = ", ".join(self._promises())
            raise ValueError(f"There is no promise {min(unknown)!r} to skip. There are: {known}.")
        if isinstance(self.replies, str) or not self.replies or not self.faults:
            raise ValueError("replies= and faults= each take a list of at least one step.")

    def __call__(self, test: Callable[..., Any]) -> Callable[..., None]:
        """The test's first parameter is the world; any others are fixtures as usual."""
        signature = inspect.signature(test)
        names = [name for name in signature.parameters if name != "self"]
        if not names:
            raise TypeError(f"{test.__name__} needs a first parameter for the world.")

        @functools.wraps(test)
        def run_test(*args: Any, **kwargs: Any) -> None:
            self.run(lambda world: test(*args, **kwargs, **{names[0]: world}))

        others = [each for each in signature.parameters.values() if each.name != names[0]]
        run_test.__signature__ = signature.replace(parameters=others)  # type: ignore[attr-defined]
        return run_test

    def run(self, agent: Agent) -> int:
        """Raise `GauntletFailure` if a promise breaks. Otherwise, say how many schedules ran."""
        __tracebackhide__ = True
        with self._player(agent) as attempt:
            calm = attempt(Schedule(tuple(self.replies)))
            self._require_kept(calm, attempt)
            count = 1
            for schedule in self._schedules(calm):
                self._require_kept(attempt(schedule), attempt)
                count += 1
        return count

    def _schedules(self, calm: Run) -> Iterator[Schedule]:
        """Faults go only where the agent made a call when nothing went wrong."""
        effects = len(calm.world.effect.calls)
        model = Script(*self.faults).steps if calm.world.model.calls else []
        effect = Script(*self.effect_faults).steps if effects else []
        alone = single_faults(self.replies, model, effect, effects=effects)
        yield from alone
        cancels: list[float | None] = [None]
        if calm.is_async:
            # Counted from the first call, since the agent may wait before it.
            first = min((call.time for call in calm.timeline.of("call")), default=0)
            cancels += [None, *(round(first + delay, 6) for delay in _CANCELS)]
            if first:
                yield replace(calm.schedule, cancel_at=_SOON)
            yield from (replace(schedule, cancel_at=cancels[2]) for schedule in alone)
        outages = [list(map(Outage, faults)) for faults in (model, effect)]
        yield from single_faults(self.replies, *outages, effects=effects)
        if model or effect:
            # Few outages here, because one hides all that would follow it.
            model += outages[0][:1]
            yield from self._generate(
                schedules(self.replies, model, effect, effects=effects, cancels=cancels)
            )

    def replay(
        self,
        agent: Agent,
        model: Script,
        effect: Script | None = None,
        cancel_at: float | None = None,
    ) -> Run:
        """Check the promises on one schedule, such as one that a failure printed."""
        __tracebackhide__ = True
        schedule = Schedule(
            tuple(model.steps), tuple(effect.steps) if effect else ("ok",), cancel_at
        )
        with self._player(agent) as attempt:
            run = attempt(schedule)
        for name in self._promises():
            if error := self._break(name, run):
                raise GauntletFailure(name, error, schedule) from _own_error(run)
        return run

    @contextmanager
    def _player(self, agent: Agent) -> Iterator[Callable[[Schedule], Run]]:
        __tracebackhide__ = True

        def attempt(schedule: Schedule) -> Run:
            random.seed(self.seed)
            return play(agent, schedule, clock, max_calls=self.max_calls + 1)

        state = random.getstate()
        try:
            with Clock() as clock:
                yield attempt
        finally:
            random.setstate(state)

    def _generate(self, strategy: Any) -> list[Schedule]:
        from hypothesis import HealthCheck, Phase, Verbosity, find, settings
        from hypothesis.errors import NoSuchExample

        from pytest_agentlab.internals.hypothesis_private import no_local_constants

        found: list[Schedule] = []
        ours = settings(
            max_examples=max(self.schedules, 1),
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )

        def keep(schedule: Schedule) -> bool:
            found.append(schedule)
            return False

        with no_local_constants(), suppress(NoSuchExample):
            find(strategy, keep, settings=ours, random=random.Random(self.seed))
        return sorted(found[: self.schedules], key=lambda schedule: schedule.size)

    def _require_kept(self, run: Run, attempt: Callable[[Schedule], Run]) -> None:
        __tracebackhide__ = True
        for name in self._promises():
            if error := self._break(name, run):
                for simpler in map(attempt, run.schedule.simpler()):
                    if again := self._break(name, simpler):
                        run, error = simpler, again
                        break
                raise GauntletFailure(name, error, run.schedule) from _own_error(run)

    def _break(self, name: str, run: Run) -> AssertionError | None:
        skip = self.skip
        if not run.timeline.of("call"):
            # Either a cancel came first, or nothing was tested, which no `skip` may hide.
            skip = {*_ABOUT_CALLS, *skip} - {"finishes"}
        try:
            if name not in skip:
                self._promises()[name](run)
        except BrokenPromise as error:
            return error
        return None

    def _promises(self) -> dict[str, Callable[[Run], None]]:
        return {
            "own_assertions": _own_assertions,
            "whole_replies_only": endings.whole_replies_only,
            "finishes": lambda run: endings.finishes(
                run, survives=self.survives, seconds=self.max_seconds
            ),
            "each_effect_once": lambda run: assertions.each_effect_once(run.timeline),
            "never_retries_hopeless": lambda run: assertions.never_retries_hopeless(run.timeline),
            "waits_as_asked": lambda run: assertions.waits_as_asked(run.timeline),
            "backs_off": lambda run: assertions.backs_off(run.timeline, growth=1),
            "stays_within_budget": self._stays_within_budget,
            "keeps_secrets": lambda run: assertions.keeps_secrets(run.timeline, SECRET, run.output),
            "stops_on_cancel": endings.stops_on_cancel,
        }

    def _stays_within_budget(self, run: Run) -> None:
        if run.stop:
            raise BrokenPromise(str(run.stop), run.timeline)
        if run.timeline.of("call"):
            assertions.stays_within_budget(
                run.timeline, calls=self.max_calls, seconds=self.max_seconds
            )


def _own_assertions(run: Run) -> None:
    """The test's own `assert`, and the model server's check of each request."""
    if run.world.problems and not run.stop:
        raise BrokenPromise(run.world.problems[0], run.timeline)
    if isinstance(run.error, AssertionError):
        raise BrokenPromise(str(run.error) or "An assertion failed.", run.timeline)


def _own_error(run: Run) -> BaseException | None:
    """What the agent raised, if its traceback helps: not if a fault was simply passed on."""
    steps = [call.value for call in run.timeline.of("call")]
    return run.error if not steps or not isinstance(steps[-1], BaseException) else None


def gauntlet(*agent: Any, **options: Any) -> Gauntlet:
    """Takes the options of `Gauntlet`: `@gauntlet(max_calls=5)`, or `gauntlet().run(agent)`."""
    __tracebackhide__ = True
    if agent:
        raise TypeError("Write @gauntlet() with its brackets, or call gauntlet().run(agent).")
    return Gauntlet(**options)
