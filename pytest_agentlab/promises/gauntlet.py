"""The gauntlet: runs an agent through many schedules, and reports the promises that it breaks."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_agentlab.promises import assertions, endings
from pytest_agentlab.promises.assertions import BrokenPromise
from pytest_agentlab.promises.report import Break, GauntletFailure
from pytest_agentlab.promises.schedules import Schedule, is_fault
from pytest_agentlab.promises.search import EFFECT_FAULTS, models_of, plan
from pytest_agentlab.promises.stage import Stage, staged
from pytest_agentlab.promises.world import SECRET, Agent, Run
from pytest_agentlab.sim.faults import NoAnswer
from pytest_agentlab.sim.script import Script, describe
from pytest_agentlab.sim.timing import made, without_delay

_CALLS_PER_CALLER = 20
_MOST_CALM_CALLS = 1000
# Seconds. Retries that never wait this long give a server no time to recover.
_SHORTEST_BACK_OFF = 0.05
_ABOUT_CALLS = ("never_retries_hopeless", "waits_as_asked", "backs_off")
# An agent that breaks one of these with no fault at all would break it on every schedule.
_BASICS = {"own_assertions", "finishes", "stays_within_budget"}


@dataclass(frozen=True, kw_only=True)
class Gauntlet:
    """Use it as a test's decorator, or call `run`. An agent is a function of a `World`."""

    replies: Sequence[Any] = ("ok",)
    """What the model says at each turn when nothing goes wrong. The last one repeats."""
    models: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The replies of further models, by name."""
    faults: Sequence[Any] | None = None
    """By default, the usual ones that fit the way in which the agent calls the model."""
    effect_faults: Sequence[Any] = EFFECT_FAULTS
    max_calls: int | None = None
    """By default, 20 for each caller that talks to a model at the same time as the others."""
    max_seconds: float = 3600
    survives: int = 2
    """The number of passing faults that the agent must get through."""
    skip: Collection[str] = ()
    """Names of promises that are not checked."""
    excuse: Collection[tuple[Any, str]] = ()
    """Pairs of a fault, or its class, and a promise that is not checked when that fault fires."""
    allow_unsupported: bool = False
    schedules: int = 100
    """How many Hypothesis generates, after each fault has been tried by itself."""
    seed: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.skip, str):
            object.__setattr__(self, "skip", [self.skip])
        if not all(map(_is_an_excuse, self.excuse)):
            raise ValueError(
                "excuse= takes a list of pairs, such as [(QuotaExhausted, 'waits_as_asked')]."
            )
        named = {*self.skip, *(promise for _, promise in self.excuse)}
        if unknown := named - set(self._promises()):
            known = ", ".join(self._promises())
            raise ValueError(f"There is no promise {min(unknown)!r}. There are: {known}.")
        lists = [self.replies, *self.models.values()]
        if self.faults is not None:
            lists.append(self.faults)
        if not all(isinstance(s, Sequence) and s and not isinstance(s, str) for s in lists):
            raise ValueError("replies=, faults= and each of models= take a list of some steps.")

    def __call__(self, test: Callable[..., Any]) -> Callable[..., None]:
        """The test's first parameter is the world; any others are fixtures as usual."""
        signature = inspect.signature(test)
        names = [name for name in signature.parameters if name != "self"]
        if not names:
            raise TypeError(f"{test.__name__} needs a first parameter for the world.")

        @functools.wraps(test)
        def run_test(*args: Any, **kwargs: Any) -> None:
            __tracebackhide__ = True
            self.run(lambda world: test(*args, **kwargs, **{names[0]: world}))

        others = [each for each in signature.parameters.values() if each.name != names[0]]
        run_test.__signature__ = signature.replace(parameters=others)  # type: ignore[attr-defined]
        return run_test

    def run(self, agent: Agent) -> int:
        """Raise `GauntletFailure` if a promise breaks. Otherwise, say how many schedules ran."""
        __tracebackhide__ = True
        found: dict[str, Break] = {}
        with self._staged(agent) as stage:
            calm = self._play(stage, self._calm())
            judge = self._with_a_budget(calm)
            judge._note_breaks(calm, stage, found)
            count = 1
            if not _BASICS.intersection(found):
                schedules = plan(calm, self.faults, self.effect_faults, self.schedules, self.seed)
                for schedule in schedules:
                    judge._note_breaks(judge._play(stage, schedule), stage, found)
                    count += 1
        if found:
            raise GauntletFailure(list(found.values()))
        return count

    def replay(
        self,
        agent: Agent,
        model: Script,
        effect: Script | None = None,
        cancel_at: float | None = None,
        *,
        models: Mapping[str, Script] = {},
        effects: Mapping[str, Script] = {},
    ) -> Run:
        """Check the promises on one schedule, such as one that a failure printed."""
        __tracebackhide__ = True
        schedule = Schedule(
            tuple(model.steps),
            tuple(effect.steps) if effect else ("ok",),
            cancel_at,
            {**self._calm().models, **{name: tuple(m.steps) for name, m in models.items()}},
            {name: tuple(each.steps) for name, each in effects.items()},
        )
        with self._staged(agent) as stage:
            run = self._play(stage, schedule)
        if errors := self._with_a_budget(run)._judge(run):
            raise GauntletFailure([Break(name, error, run) for name, error in errors.items()])
        return run

    def _calm(self) -> Schedule:
        models = {name: tuple(map(made, replies)) for name, replies in self.models.items()}
        return Schedule(tuple(map(made, self.replies)), models=models)

    def _staged(self, agent: Agent) -> AbstractContextManager[Stage]:
        return staged(agent, self.seed, self.allow_unsupported)

    def _play(self, stage: Stage, schedule: Schedule) -> Run:
        __tracebackhide__ = True
        limit = _MOST_CALM_CALLS if self.max_calls is None else self.max_calls + 1
        return stage.play(schedule, limit)

    def _with_a_budget(self, run: Run) -> "Gauntlet":
        if self.max_calls is not None:
            return self
        callers = max(1, *(model.callers for model in models_of(run).values()))
        return replace(self, max_calls=_CALLS_PER_CALLER * callers)

    def _note_breaks(self, run: Run, stage: Stage, found: dict[str, Break]) -> None:
        __tracebackhide__ = True
        for name, error in self._judge(run).items():
            known = found.get(name)
            # Every schedule of one fault is tried anyway, so only a longer one is worth shortening.
            if known is None or known.schedule.size > min(run.schedule.size, 2):
                shortest = self._shortened(Break(name, error, run), stage)
                if known is None:
                    known = found[name] = shortest
                elif shortest.schedule.size < known.schedule.size:
                    known.error, known.run = shortest.error, shortest.run
            if run.schedule.size == 1 and known.schedule.size == 1:
                shown = list(map(repr, known.faults))
                known.faults += [each for each in run.schedule.faults if repr(each) not in shown]

    def _shortened(self, found: Break, stage: Stage) -> Break:
        # The faults of a burst are alike, so many of its parts are the same schedule.
        for schedule in {str(each): each for each in found.schedule.simpler()}.values():
            run = self._play(stage, schedule)
            if error := self._judge(run).get(found.promise):
                return Break(found.promise, error, run)
        return found

    def _judge(self, run: Run) -> dict[str, BrokenPromise]:
        """The promises that this run broke, without those that are skipped or excused."""
        steps = [call.value for call in run.timeline.of("call")]
        errors = {}
        for name, promise in self._promises().items():
            try:
                if steps or name not in _ABOUT_CALLS:
                    promise(run)
            except BrokenPromise as error:
                errors[name] = error
        ignored = set(self.skip)
        for fault, name in self.excuse:
            if any(_is_excused(step, fault) for step in steps):
                ignored.add(name)
        if not steps:  # Nothing was tested, and no option may hide that.
            ignored.discard("finishes")
        elif errors.keys() & {"own_assertions", "whole_replies_only"}:
            ignored.add("finishes")  # It would only report the same mistake again.
        return {name: error for name, error in errors.items() if name not in ignored}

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
            "backs_off": lambda run: assertions.backs_off(
                run.timeline, growth=1, reaches=_SHORTEST_BACK_OFF
            ),
            "stays_within_budget": self._stays_within_budget,
            "keeps_secrets": lambda run: assertions.keeps_secrets(run.timeline, SECRET, run.output),
            "stops_on_cancel": endings.stops_on_cancel,
        }

    def _stays_within_budget(self, run: Run) -> None:
        if NoAnswer.NO_TIME_OUT in run.world.problems:
            raise BrokenPromise(NoAnswer.NO_TIME_OUT, run.timeline)
        if run.stop:
            raise BrokenPromise(str(run.stop), run.timeline)
        if run.timeline.of("call"):
            assertions.stays_within_budget(
                run.timeline, calls=self.max_calls, seconds=self.max_seconds
            )


def _is_an_excuse(pair: object) -> bool:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        return False
    return (isinstance(pair[0], type) or is_fault(pair[0])) and isinstance(pair[1], str)


def _is_excused(step: object, fault: object) -> bool:
    """A class stands for itself alone: ConnectionReset does not excuse ReplyLost."""
    if isinstance(fault, type):
        return type(step) is fault
    fault = without_delay(fault)
    return type(step) is type(fault) and describe(step) == describe(fault)


def _own_assertions(run: Run) -> None:
    """The test's own `assert`, and the model server's check of each request."""
    problems = [each for each in run.world.problems if each != NoAnswer.NO_TIME_OUT]
    if problems and not run.stop:
        raise BrokenPromise(problems[0], run.timeline)
    if isinstance(run.error, AssertionError):
        raise BrokenPromise(str(run.error) or "An assertion failed.", run.timeline)


def gauntlet(*agent: Any, **options: Any) -> Gauntlet:
    """Takes the options of `Gauntlet`: `@gauntlet(max_calls=5)`, or `gauntlet().run(agent)`."""
    __tracebackhide__ = True
    if agent:
        raise TypeError("Write @gauntlet() with its brackets, or call gauntlet().run(agent).")
    return Gauntlet(**options)
