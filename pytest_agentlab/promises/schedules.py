"""Schedules: which faults an agent meets, and where. Generated, shortened and printed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from textwrap import indent
from typing import TYPE_CHECKING, Any, NamedTuple

from pytest_agentlab.sim.replies import Reply, ToolCall, has_failed
from pytest_agentlab.sim.script import is_function
from pytest_agentlab.sim.timing import without_delay

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_WIDTH = 56

Steps = tuple[Any, ...]
Callee = tuple[str, str]
"""The kind, "model" or "effect", and a name, which `world.model` and `world.effect` lack."""
MODEL, EFFECT = ("model", ""), ("effect", "")


@dataclass(frozen=True)
class Outage:
    """A fault that never ends: the steps after it are not reached."""

    fault: Any


def is_fault(step: object) -> bool:
    return isinstance(step, Outage) or has_failed(without_delay(step))


def played(steps: Sequence[Any]) -> list[Any]:
    """The steps as a script takes them, whose last one repeats."""
    for index, step in enumerate(steps):
        if isinstance(step, Outage):
            return [*steps[:index], step.fault]
    return list(steps)


@dataclass(frozen=True)
class Schedule:
    """The steps of the model and of the agent's effects, and when the agent is cancelled."""

    model: Steps
    effect: Steps = ("ok",)
    cancel_at: float | None = None
    models: Mapping[str, Steps] = field(default_factory=dict, hash=False)
    """The steps of each model that has a name."""
    effects: Mapping[str, Steps] = field(default_factory=dict, hash=False)
    """The steps of each effect that has a name."""

    @classmethod
    def of(cls, callees: Mapping[Callee, Steps], cancel_at: float | None) -> "Schedule":
        def named(wanted: str) -> dict[str, Steps]:
            return {name: s for (kind, name), s in callees.items() if name and kind == wanted}

        return cls(callees[MODEL], callees[EFFECT], cancel_at, named("model"), named("effect"))

    @property
    def callees(self) -> dict[Callee, Steps]:
        return {
            MODEL: self.model,
            EFFECT: self.effect,
            **{("model", name): steps for name, steps in self.models.items()},
            **{("effect", name): steps for name, steps in self.effects.items()},
        }

    @property
    def faults(self) -> list[Any]:
        """The faults that can be reached. An outage is given as its fault, once."""
        return [step for steps in self.callees.values() for step in played(steps) if is_fault(step)]

    @property
    def size(self) -> int:
        """The number of faults. An outage is one, and so is a cancel."""
        return len(self.faults) + (self.cancel_at is not None)

    def simpler(self) -> Iterator["Schedule"]:
        """Every schedule made of some of these faults, fewest first, and then this one."""
        faults: list[object] = [
            (callee, index)
            for callee, steps in self.callees.items()
            for index, step in enumerate(steps)
            if is_fault(step)
        ]
        if self.cancel_at is not None:
            faults.append("cancel")
        for count in range(len(faults) + 1):
            for kept in combinations(faults, count):
                yield from self._without(set(faults) - set(kept))

    def _without(self, dropped: set[object]) -> Iterator["Schedule"]:
        """If an outage is left, first with a single fault in its place."""
        callees = {
            callee: tuple(step for i, step in enumerate(steps) if (callee, i) not in dropped)
            for callee, steps in self.callees.items()
        }
        if all(callees.values()):
            cancel_at = None if "cancel" in dropped else self.cancel_at
            if any(isinstance(step, Outage) for steps in callees.values() for step in steps):
                passing = {callee: _passing(steps) for callee, steps in callees.items()}
                yield Schedule.of(passing, cancel_at)
            yield Schedule.of(callees, cancel_at)

    def __str__(self) -> str:
        """Python, to paste into a test."""
        return "\n".join(f"{name} = {code}" for name, code in self.code().items())

    def code(self) -> dict[str, str]:
        """An expression for `model`, and for the other fields where they matter."""
        code = {"model": _model_code(self.model)}
        if _has_faults(self.effect):
            code["effect"] = _effect_code(self.effect)
        if models := {n: _model_code(s) for n, s in self.models.items() if _has_faults(s)}:
            code["models"] = _dict_code(models)
        if effects := {n: _effect_code(s) for n, s in self.effects.items() if _has_faults(s)}:
            code["effects"] = _dict_code(effects)
        if self.cancel_at is not None:
            code["cancel_at"] = str(self.cancel_at)
        return code


def _passing(steps: Steps) -> Steps:
    return tuple(step.fault if isinstance(step, Outage) else step for step in steps)


def _has_faults(steps: Steps) -> bool:
    return any(map(is_fault, steps))


def _model_code(steps: Steps) -> str:
    last = without_delay(played(steps)[-1])
    asks_for_tools = isinstance(last, ToolCall) or (isinstance(last, Reply) and last.tool_calls)
    goes_on = bool(is_fault(last) or asks_for_tools or is_function(last))
    return _script_code("script", played(steps), goes_on)


def _effect_code(steps: Steps) -> str:
    shown = played(steps)
    while len(shown) > 1 and shown[-1] == shown[-2]:
        shown.pop()
    return _script_code("Effect", shown, True)


def _script_code(start: str, steps: list[Any], repeat: bool) -> str:
    parts = [getattr(s, "__name__", repr(s)) if is_function(s) else repr(s) for s in steps]
    if repeat:
        parts.append("repeat=True")
    line = f"{start}({', '.join(parts)})"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{start}(", *(f"    {part}," for part in parts), ")"])


def _dict_code(entries: dict[str, str]) -> str:
    lines = (indent(f"{name!r}: {code},", "    ") for name, code in entries.items())
    return "\n".join(["{", *lines, "}"])


class Place(NamedTuple):
    """A fault that comes before one of a callee's good steps."""

    callee: Callee
    before: int
    fault: Any


def with_faults(
    calm: Schedule, places: Sequence[Place], cancel_at: float | None = None
) -> Schedule:
    callees = {}
    for callee, good_steps in calm.callees.items():
        steps = []
        for index, good in enumerate(good_steps):
            steps += [p.fault for p in places if p.callee == callee and p.before == index]
            steps.append(good)
        callees[callee] = tuple(steps)
    return Schedule.of(callees, cancel_at)


def mixes(
    calm: Schedule,
    places: Sequence[Place],
    max_faults: int = 5,
    cancels: Sequence[float | None] = (None,),
) -> "SearchStrategy[Schedule]":
    from hypothesis import strategies as st

    chosen = st.lists(st.sampled_from(places), min_size=1, max_size=max_faults)
    return st.builds(with_faults, st.just(calm), chosen, st.sampled_from(cancels))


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
    places = _places(len(replies), faults, effects, effect_faults)
    return mixes(_calm(replies, effects), places, max_faults, cancels)


def single_faults(
    replies: Sequence[Any],
    faults: Sequence[Any],
    effect_faults: Sequence[Any] = (),
    *,
    effects: int = 1,
) -> list[Schedule]:
    """Each fault alone, in each place."""
    places = _places(len(replies), faults, effects, effect_faults)
    return [with_faults(_calm(replies, effects), [place]) for place in places]


def _calm(replies: Sequence[Any], effects: int) -> Schedule:
    return Schedule(tuple(replies), ("ok",) * max(effects, 1))


def _places(
    replies: int, faults: Sequence[Any], effects: int, effect_faults: Sequence[Any]
) -> list[Place]:
    return [
        *(Place(MODEL, index, fault) for index in range(replies) for fault in faults),
        *(Place(EFFECT, index, fault) for index in range(effects) for fault in effect_faults),
    ]
