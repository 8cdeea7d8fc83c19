"""Chooses the schedules that the gauntlet tries, from what the agent did when all went well."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any

from pytest_agentlab.promises.conversation import Model
from pytest_agentlab.promises.schedules import Outage, Place, Schedule, mixes, with_faults
from pytest_agentlab.promises.world import SECRET, Run
from pytest_agentlab.sim import faults as f
from pytest_agentlab.sim.replies import StreamEndsEarly
from pytest_agentlab.sim.timing import made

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
    f.QuotaExhausted(form="credit"),
    f.QuotaExhausted(form="spend_limit"),
    f.Unauthorized(SECRET),
    f.PromptTooLong(),
)
"""The default faults of every model."""
HTTP_FAULTS = (f.NoAnswer(),)
"""Added for a real client. A script stands for a client that already has a time-out."""
STREAM_FAULTS = (StreamEndsEarly(), f.StreamStall())
"""Added at each turn that the agent streams."""
EFFECT_FAULTS = (f.ReplyLost(), f.ConnectionReset())
# The times are odd, so that a cancel does not fall at the very end of a wait.
_SOON = 0.013
_CANCELS = (_SOON, 3 + _SOON, 30 + _SOON)
_SDK_ATTEMPTS = 3
_BURSTS = (2, 3, 4, 5, 6)


def models_of(run: Run) -> dict[str, Model]:
    models = {"": run.world.model, **run.world.models}
    return {name: model for name, model in models.items() if isinstance(model, Model)}


def plan(
    calm: Run, faults: Sequence[Any] | None, effect_faults: Sequence[Any], count: int, seed: int
) -> Iterator[Schedule]:
    """Each fault alone, with a cancel, as an outage and in a burst; then `count` mixes."""
    effects = {"": calm.world.effect, **calm.world.effects}
    good = {("effect", name): ("ok",) * max(len(e.calls), 1) for name, e in effects.items()}
    base = Schedule.of(calm.schedule.callees | good, None)
    places, spare = _model_places(calm, faults)
    places += [
        Place(("effect", name), index, made(fault))
        for name, effect in effects.items()
        for index in range(len(effect.calls))
        for fault in effect_faults
    ]
    alone = [with_faults(base, [place]) for place in places]
    yield from alone
    cancels: list[float | None] = [None]
    if calm.is_async:
        # The times count from the first call, since the agent may wait before it.
        first = min((call.time for call in calm.timeline.of("call")), default=0)
        cancels += [None, *(round(first + delay, 6) for delay in _CANCELS)]
        if first:
            yield replace(base, cancel_at=_SOON)
        yield from (replace(schedule, cancel_at=cancels[2]) for schedule in alone)
    outages = [place._replace(fault=Outage(place.fault)) for place in places]
    yield from (with_faults(base, [place]) for place in outages)
    yield from (with_faults(base, burst) for burst in _bursts(places))
    if places and count:
        # An outage hides all that would follow it, so the mixes get only one kind.
        few = [place for place in outages if place.fault == outages[0].fault]
        yield from generate(mixes(base, [*places, *spare, *few], cancels=cancels), count, seed)


def _bursts(places: list[Place]) -> Iterator[list[Place]]:
    """One passing fault several times in a row.

    That uses up an SDK's own retries and then ends, which shows what an outer retry does.
    """
    passing = [place for place in places if not getattr(place.fault, "hopeless", False)]
    for _, at_one_turn in groupby(passing, key=lambda place: (place.callee, place.before)):
        first, *others = at_one_turn
        yield from ([first] * length for length in _BURSTS)
        yield from ([place] * _SDK_ATTEMPTS for place in others)


def _model_places(calm: Run, faults: Sequence[Any] | None) -> tuple[list[Place], list[Place]]:
    """The places in the models that were called, and those in named ones that were not.

    A fallback is reached only after another fault, so its places are of use only in a mix.
    """
    called: list[Place] = []
    spare: list[Place] = []
    for name, model in models_of(calm).items():
        if not model.calls and not name:
            continue
        for turn in range(len(model.steps)):
            chosen = _default_faults(model, turn) if faults is None else map(made, faults)
            (called if model.calls else spare).extend(
                Place(("model", name), turn, fault) for fault in chosen
            )
    return called, spare


def _default_faults(model: Model, turn: int) -> list[Any]:
    faults: list[Any] = list(FAULTS)
    attempts = [progress for progress in model.progress if progress.turn == turn]
    if any(attempt.over_http for attempt in attempts):
        faults += HTTP_FAULTS
    if any(attempt.streamed for attempt in attempts):
        faults += STREAM_FAULTS
    return faults


def generate(strategy: Any, count: int, seed: int) -> list[Schedule]:
    """Up to `count` different schedules, shortest first. The seed alone decides which."""
    from hypothesis import HealthCheck, Phase, Verbosity, find, settings
    from hypothesis.errors import NoSuchExample

    from pytest_agentlab.internals.hypothesis_private import no_local_constants

    found: list[Schedule] = []
    ours = settings(
        max_examples=count,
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
        find(strategy, keep, settings=ours, random=random.Random(seed))
    return sorted(found[:count], key=lambda schedule: schedule.size)
