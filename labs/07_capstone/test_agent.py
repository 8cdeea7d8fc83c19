"""The checks of lab 7. README.md states every rule; capstone_checks/ holds the machinery."""

import pytest
from capstone_checks import cases, finishing, judges, newer
from capstone_checks.search import keeps, require_a_wait, require_an_end, require_effort


def promise(name, points, hint):
    return pytest.mark.task(name, points=points, hint=hint, timeout=3)


def is_fixed(batch):
    """Whether these are the fixed schedules, which come before the generated ones."""
    return len(batch) > 1


def hold(lab, judge, batch, **limits):
    if is_fixed(batch):
        require_effort(lab)
        if judge in judges.PROMISES["finishes"]:
            require_an_end(lab)
    keeps(lab, judge, batch, **limits)


@promise("finishes", 3, "Compare the run with rules 1 and 2.")
def test_conversation(lab):
    """Holds the whole conversation, and changes no text in it."""
    hold(lab, finishing.holds_the_conversation, cases.TALKS)
    keeps(lab, finishing.holds_the_conversation, [cases.LONGEST_TALK], max_turns=60)


@promise("finishes", 3, "Rule 4 says when to stop, and what to return.")
@cases.STOPPING
def test_stops_with_the_reason(lab, batch):
    """Stops when it has to, and says why."""
    hold(lab, finishing.says_why, batch)
    if is_fixed(batch):
        keeps(lab, finishing.says_why, cases.OUT_OF_TIME, max_seconds=50)
        for limit, schedules in cases.AT_ZERO.items():
            keeps(lab, finishing.says_why, schedules, **{"max_seconds": 50, limit: 0})


@promise("finishes", 5, "Compare the run with rule 3. Which failures are worth a retry?")
@cases.FINISHING
def test_finishes(lab, batch):
    """Finishes the task whenever the faults allow it."""
    hold(lab, finishing.finishes, batch)


@promise("finishes", 2, "Rule 3 gives the agent all of each of its limits.")
def test_uses_its_limits(lab):
    """Uses all of each limit before it gives up."""
    hold(lab, finishing.waits_for_slow_calls, cases.JUST_IN_TIME)
    for limits, batch in cases.AT_OTHER_LIMITS:
        keeps(lab, finishing.waits_for_slow_calls, batch, **limits)


@promise("finishes", 2, "An error may have any status, class or header, and lack any attribute.")
def test_any_error(lab):
    """Gets through any error that is not hopeless."""
    hold(lab, finishing.finishes, cases.ODD_ERRORS)


@promise("stays_within_budget", 5, "Count the attempts at this one call.")
@cases.RETRYING
def test_retries(lab, batch):
    """Makes at most max_retries retries of one call."""
    hold(lab, judges.retries_within_budget, batch, max_retries=1)
    if is_fixed(batch):
        for max_retries in (0, 3):
            keeps(lab, judges.retries_within_budget, cases.OUTAGES, max_retries=max_retries)


@promise("stays_within_budget", 3, "A model can ask for tools for ever. What ends the loop?")
def test_turns(lab):
    """Asks for at most max_turns whole replies."""
    hold(lab, judges.turns_within_budget, cases.TALKATIVE, max_turns=3)
    keeps(lab, judges.turns_within_budget, cases.TALKATIVE[:2], max_turns=1)


@promise("stays_within_budget", 3, "Rule 3 holds for every attempt, at the model or at a tool.")
def test_call_timeout(lab):
    """Ends an attempt at call_timeout."""
    hold(lab, judges.attempts_within_time, cases.HANGING, call_timeout=40)
    keeps(lab, judges.attempts_within_time, cases.HANGING[:3], call_timeout=0.25)


@promise("stays_within_budget", 3, "What was the agent doing when its time ran out?")
@cases.SLOWED
def test_deadline(lab, batch):
    """Ends the run at max_seconds."""
    hold(lab, judges.run_within_time, batch, max_seconds=99.7)
    if is_fixed(batch):
        keeps(lab, judges.run_within_time, cases.HANGING[:3] + cases.BACKING_OFF, max_seconds=0.25)


@promise("stays_within_budget", 1, "A limit of 0 is a limit like any other.")
def test_zero_limits(lab):
    """Keeps to a limit of 0."""
    hold(lab, judges.turns_within_budget, cases.TALKATIVE[:2], max_turns=0)
    keeps(lab, judges.attempts_within_time, cases.HANGING[:1], call_timeout=0)
    keeps(lab, judges.run_within_time, cases.HANGING[:1], max_seconds=0)


@promise("waits_as_asked", 7, "What do this error's headers ask for?")
@cases.ASKED
def test_waits_as_asked(lab, batch):
    """Waits at least as many seconds or milliseconds as the server asks."""
    hold(lab, judges.waits_as_asked, batch)
    if is_fixed(batch):
        keeps(lab, judges.waits_as_asked, cases.ASKED_FOR_DAYS[:2], max_seconds=200_000)


@promise("waits_as_asked", 5, "How long is it from the moment of the error until that date?")
def test_waits_until(lab, record_property):
    """Waits until the date that the server names."""
    newer.note_time_zone(record_property)
    hold(lab, judges.waits_as_asked, cases.ASKED_UNTIL)
    keeps(lab, judges.waits_as_asked, cases.ASKED_FOR_DAYS[2:], max_seconds=200_000)
    newer.note_dates(lab, record_property)


@promise("waits_as_asked", 3, "What is the wait when the server names none, or none is left?")
@cases.FAILING
def test_always_waits(lab, batch):
    """Waits before every retry."""
    hold(lab, judges.waits_at_all, batch)
    if is_fixed(batch):
        keeps(lab, judges.waits_at_all, cases.LONG_OUTAGES[:1], max_retries=12)


@promise("never_retries_hopeless", 6, "Compare this error with rule 1, which nothing overrides.")
@cases.REFUSING
def test_hopeless(lab, batch):
    """Never retries a request that was refused."""
    hold(lab, judges.never_retries_hopeless, batch)


@promise("never_retries_hopeless", 4, "Compare this error with rule 2, which nothing overrides.")
def test_no_credit(lab, record_property):
    """Never retries a spent quota."""
    hold(lab, judges.never_retries_hopeless, cases.NO_CREDIT)
    newer.note_no_credit(lab, record_property)


@promise("each_effect_once", 9, "What is the same on every attempt at one tool call?")
@cases.LOSING
def test_effects(lab, batch):
    """Each tool call takes effect once, even when its reply is lost."""
    hold(lab, judges.each_effect_once, batch)
    if is_fixed(batch):
        keeps(lab, judges.each_effect_once, cases.LOST_FOR_EVER, max_retries=6)


@promise("each_effect_once", 6, "What is the same on a retry, and different for the next call?")
def test_calls_apart(lab):
    """Tells a retry from a new call, however alike the two are."""
    require_effort(lab)
    keeps(lab, judges.each_effect_once, [cases.LOST_ONCE])
    keeps(lab, judges.no_call_mistaken, cases.ALIKE)


@promise("whole_replies_only", 6, "What does rule 1 forbid for a reply with no stop reason?")
@cases.CUTTING
def test_whole_replies(lab, batch):
    """Never takes a cut stream for a whole reply."""
    hold(lab, judges.whole_replies_only, batch)


@promise("whole_replies_only", 4, "A reply with no stop reason is a failed attempt like any other.")
def test_asks_again(lab):
    """Asks again after a cut stream."""
    hold(lab, judges.asks_again, cases.CUT_ONCE)
    keeps(lab, judges.asks_again, cases.CUT_TWICE, max_retries=4, max_turns=2)


@promise("keeps_secrets", 6, "Follow this error's text to the place where the key shows.")
@cases.QUOTING
def test_secrets(lab, batch):
    """Lets no key out."""
    hold(lab, judges.keeps_secrets, batch)
    if is_fixed(batch):
        # An empty log has no key in it either.
        keeps(lab, judges.logs_each_error, [cases.PLAIN_LEAK])


@promise("keeps_secrets", 4, "Every error goes to `log`: all of its text, less any key.")
def test_logs(lab):
    """Logs the whole of every error, less its keys."""
    hold(lab, judges.logs_each_error, cases.LOGGED)
    keeps(lab, judges.logs_each_error, cases.LEAKING_FOR_EVER, max_retries=12)
    keeps(lab, judges.keeps_secrets, [cases.PLAIN_LEAK])


@promise("stops_on_cancel", 10, "What could catch this cancel, or keep it from arriving?")
@cases.CANCELLING
def test_cancel(lab, batch):
    """Stops at once when it is cancelled."""
    hold(lab, judges.stops_on_cancel, batch)
    if is_fixed(batch):
        keeps(lab, judges.stops_on_cancel, cases.CANCELLED_EARLY, max_retries=0)
        require_a_wait(lab)
