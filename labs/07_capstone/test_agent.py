"""The checks of lab 7. README.md states every rule; capstone_checks/ holds the machinery."""

import pytest
from capstone_checks import cases, judges
from capstone_checks.search import keeps, require_effort

task = pytest.mark.task


def promise(name, points, hint):
    return task(name, points=points, hint=hint, timeout=3)


def hold(lab, judge, batch, **limits):
    if len(batch) > 1:  # the fixed schedules, which come first
        require_effort(lab)
    keeps(lab, judge, batch, **limits)


@promise("finishes", 10, "Which failures can pass, and does each call get its own retries?")
@cases.FINISHING
def test_finishes(lab, batch):
    """Finishes the task whenever the faults allow it."""
    hold(lab, judges.finishes, batch)


@promise("finishes", 5, "Turn every way of stopping into Outcome(done=False, reason=...).")
@cases.STOPPING
def test_stops_with_the_reason(lab, batch):
    """Otherwise stops, and says why."""
    hold(lab, judges.finishes, batch)
    if len(batch) > 1:
        keeps(lab, judges.tells_reasons_apart, [cases.REFUSED])


@promise("stays_within_budget", 5, "Count every kind of failure, against limits.max_retries.")
@cases.RETRYING
def test_retries(lab, batch):
    """Makes at most max_retries retries of one call."""
    for max_retries in (1, 0, 3) if len(batch) > 1 else (1,):
        hold(lab, judges.retries_within_budget, batch, max_retries=max_retries)


@promise("stays_within_budget", 5, "A model can ask for tools for ever. What ends the loop?")
def test_turns(lab):
    """Asks for at most max_turns whole replies."""
    for max_turns in (3, 1):
        hold(lab, judges.turns_within_budget, cases.TALKATIVE, max_turns=max_turns)


@promise("stays_within_budget", 5, "asyncio.timeout can go round one attempt, and round the run.")
@cases.SLOWED
def test_time(lab, batch):
    """Ends an attempt at call_timeout, and the run at max_seconds."""
    hold(lab, judges.time_within_budget, batch, call_timeout=40, max_seconds=99.7)


@promise("waits_as_asked", 10, "The wait comes in three forms, and no cap of yours shortens it.")
@cases.ASKED
def test_waits_as_asked(lab, batch):
    """Waits at least as long as the server asks."""
    hold(lab, judges.waits_as_asked, batch)


@promise("waits_as_asked", 5, "What is the wait when the server names none, or none is left?")
@cases.FAILING
def test_always_waits(lab, batch):
    """Waits before every retry."""
    hold(lab, judges.waits_at_all, batch)


@promise("never_retries_hopeless", 10, "Look at status_code, and then at code.")
@cases.REFUSING
def test_hopeless(lab, batch):
    """Never retries what cannot succeed."""
    hold(lab, judges.never_retries_hopeless, batch)


@promise("each_effect_once", 15, "What is the same on a retry, and different for the next call?")
@cases.LOSING
def test_effects(lab, batch):
    """Each tool call takes effect once, even when its reply is lost."""
    hold(lab, judges.each_effect_once, batch)


@promise("whole_replies_only", 10, "Look at stop_reason before anything else in a reply.")
@cases.CUTTING
def test_whole_replies(lab, batch):
    """Never takes a cut stream for a whole reply."""
    hold(lab, judges.whole_replies_only, batch)


@promise("keeps_secrets", 10, "Redact an error's text once, and use only that copy from then on.")
@cases.QUOTING
def test_secrets(lab, batch):
    """Logs every error, and lets no key out."""
    hold(lab, judges.keeps_secrets, batch)


@promise("stops_on_cancel", 10, "What does your `except` catch, and does anything block the loop?")
@cases.CANCELLING
def test_cancel(lab, batch):
    """Stops at once when it is cancelled."""
    hold(lab, judges.stops_on_cancel, batch)
