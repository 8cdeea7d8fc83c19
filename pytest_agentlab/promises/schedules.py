"""Schedules: which faults an agent meets, and where. Generated, shortened and printed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

from pytest_agentlab.sim.replies import MaxTokens, Reply, StreamEndsEarly, ToolCall

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_WIDTH = 56


@dataclass(frozen=True)
class Outage:
    """A fault that never ends: the steps after it are not reached."""

    fault: Any


def is_fault(step: object) -> bool:
    return isinstance(step, BaseException | StreamEndsEarly | MaxTokens | Outage)


def played(steps: Sequence[Any]) -> list[Any]:
    """The steps as a script takes them, whose last one repeats."""
    for index, step in enumerate(steps):
        if isinstance(step, Outage):
            return [*steps[:index], step.fault]
    return list(steps)


@dataclass(frozen=True)
class Schedule:
    """The steps of the model and of the agent's effects, and when the agent is cancelled."""

    model: tuple[Any, ...]
    effect: tuple[Any, ...] = ("ok",)
    cancel_at: float | None = None

    @property
    def size(self) -> int:
        """The number of faults. An outage is one, and so is a cancel."""
        steps = [*played(self.model), *played(self.effect)]
        return sum(map(is_fault, steps)) + (self.cancel_at is not None)

    def simpler(self) -> Iterator["Schedule"]:
        """Every schedule made of some of these faults, fewest first, and then this one."""
        steps = [*self.model, *self.effect]
        faults = [index for index, step in enumerate(steps) if is_fault(step)]
        faults += [] if self.cancel_at is None else [-1]
        for count in range(len(faults) + 1):
            for kept in combinations(faults, count):
                yield from self._keep(kept, set(faults) - set(kept))

    def _keep(self, kept: tuple[int, ...], dropped: set[int]) -> Iterator["Schedule"]:
        model, effect = (
            tuple(step for index, step in enumerate(steps, start) if index not in dropped)
            for steps, start in ((self.model, 0), (self.effect, len(self.model)))
        )
        if model and effect:
            schedule = Schedule(model, effect, self.cancel_at if -1 in kept else None)
            if any(isinstance(step, Outage) for step in (*model, *effect)):
                yield replace(schedule, model=_passing(model), effect=_passing(effect))
            yield schedule

    def __str__(self) -> str:
        """Python, to paste into a test."""
        return "\n".join(f"{name} = {code}" for name, code in self.code().items())

    def code(self) -> dict[str, str]:
        """An expression for `model`, and for `effect` and `cancel_at` where they matter."""
        model, effect = played(self.model), played(self.effect)
        last = model[-1]
        goes_on = is_fault(last) or isinstance(last, ToolCall)
        goes_on = goes_on or (isinstance(last, Reply) and bool(last.tool_calls))
        code = {"model": _code("script", model, goes_on)}
        while len(effect) > 1 and effect[-1] == effect[-2]:
            effect.pop()
        if any(map(is_fault, effect)):
            code["effect"] = _code("Effect", effect, True)
        if self.cancel_at is not None:
            code["cancel_at"] = str(self.cancel_at)
        return code


def _passing(steps: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(step.fault if isinstance(step, Outage) else step for step in steps)


def _code(start: str, steps: list[Any], repeat: bool) -> str:
    parts = [*map(repr, steps), *(["repeat=True"] if repeat else [])]
    line = f"{start}({', '.join(parts)})"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{start}(", *(f"    {part}," for part in parts), ")"])


def schedules(
    replies: Sequence[Any],
    faults: Sequence[Any],
    effect_faults: Sequence[Any] = (),
    *,
    effects: int = 1,
    max_faults: int = 5,
    cancels: Sequence[float | None] = (None,),
) -> "SearchStrategy[Schedule]":
    """Faults put before the model's `replies`, and before any of `effects` successful effects."""
    from hypothesis import strategies as st

    places = _places(len(replies), faults, effects, effect_faults)
    chosen = st.lists(st.sampled_from(places), min_size=1, max_size=max_faults)
    return st.builds(
        _build, st.just(tuple(replies)), st.just(effects), chosen, st.sampled_from(cancels)
    )


def single_faults(
    replies: Sequence[Any],
    faults: Sequence[Any],
    effect_faults: Sequence[Any] = (),
    *,
    effects: int = 1,
) -> list[Schedule]:
    """Each fault alone, in each place."""
    places = _places(len(replies), faults, effects, effect_faults)
    return [_build(tuple(replies), effects, [place], None) for place in places]


_Place = tuple[str, int, Any]


def _places(
    replies: int, faults: Sequence[Any], effects: int, effect_faults: Sequence[Any]
) -> list[_Place]:
    return [
        *(("model", slot, fault) for slot in range(replies) for fault in faults),
        *(("effect", slot, fault) for slot in range(effects) for fault in effect_faults),
    ]


def _build(
    replies: tuple[Any, ...], effects: int, places: list[_Place], cancel_at: float | None
) -> Schedule:
    def weave(source: str, successes: tuple[Any, ...]) -> tuple[Any, ...]:
        steps = []
        for slot, success in enumerate(successes):
            steps += [fault for *where, fault in places if where == [source, slot]]
            steps.append(success)
        return tuple(steps)

    return Schedule(weave("model", replies), weave("effect", ("ok",) * max(effects, 1)), cancel_at)
