"""The checks of lab 1. README.md states every rule that they test; the cases are in retry_checks/.

Each property starts with all the fixed cases of its task, so that a mistake which those catch
costs the same under every seed.
"""

import pytest
from hypothesis import example, given, settings
from retry_checks import (
    delays,
    error_edges,
    errors,
    message_edges,
    messages,
    newer_errors,
    real_errors,
    recoveries,
    retries,
    speed,
)
from retry_checks.effects import (
    KEY,
    TOKEN,
    no_secret_printed,
    require_no_wait,
    require_unchanged,
    state,
)
from retry_checks.sessions import session_state

from pytest_agentlab import ConnectionReset, Unauthorized, expect

task = pytest.mark.task


# Task 4


@task("sanitize_error_message", points=2, hint="Start with one re.sub for each kind of secret.")
def test_sanitize_example(lab):
    """Redacts an API key and a Bearer value in one message."""
    messages.judge(lab, messages.EXAMPLE)


@task("sanitize_error_message", points=3, hint="Read rule 1 again, one clause at a time.")
def test_sanitize_api_keys(lab):
    """Redacts sk- keys, and leaves words like task-... alone."""
    messages.judge(lab, messages.API_KEYS)


@task("sanitize_error_message", points=2, hint="Read rule 2 again, one clause at a time.")
def test_sanitize_bearer(lab):
    """Redacts the whole value after Bearer."""
    messages.judge(lab, messages.BEARER)


@task("sanitize_error_message", points=3, hint="Read rule 3 again, one clause at a time.")
def test_sanitize_assigned(lab):
    """Redacts a value assigned to a token, secret or key."""
    messages.judge(lab, messages.ASSIGNED)


@task("sanitize_error_message", points=3, hint="Read rule 4 again, one clause at a time.")
def test_sanitize_every_secret(lab):
    """Redacts every secret, also beside Chinese text, and keeps the rest."""
    messages.judge(lab, messages.EVERY_SECRET)
    messages.judge_two_rules(lab)


@task("sanitize_error_message", points=2, hint="Read the first sentence of rule 5 again.")
def test_sanitize_cut(lab):
    """Redacts first, then keeps 500 characters."""
    messages.judge(lab, messages.CUT)


@task("sanitize_error_message", points=1, hint="Only return the text.")
def test_sanitize_effects(lab, clock, capfd):
    """Does not print a secret, or sleep."""
    with no_secret_printed(capfd, "messages that hold secrets"):
        messages.judge(lab, messages.EXAMPLE[:1])
        for message in messages.WITH_SECRETS:
            lab.sanitize_error_message(message)
            require_no_wait(clock, repr(message))


@task("sanitize_error_message", points=2, hint="Try each part of the message by itself.")
@settings(max_examples=25)
@example(cases=messages.ALL + message_edges.ALL)
@given(cases=messages.generated)
def test_sanitize_property(lab, cases):
    """Gets any mix of secrets and harmless text right."""
    messages.judge(lab, cases)


@task(
    "sanitize_error_message",
    points=2,
    hint="What does your code do with a very long message?",
    timeout=20,
)
def test_sanitize_speed(lab):
    """Takes under a second for 100,000 characters."""
    speed.judge(lab)
    speed.judge_huge_secrets(lab)


# Task 3


@task(
    "classify_error", points=2, hint="Work out the text and the statuses, then go down the table."
)
def test_classify_examples(lab):
    """Tells the five kinds of error apart."""
    errors.judge(lab, errors.EXAMPLES)


@task("classify_error", points=3, hint="Compare your rules with the table, row by row.")
def test_classify_rows(lab):
    """Knows every status and phrase in the table."""
    errors.judge(lab, errors.ROWS)


@task("classify_error", points=3, hint="Where does the status come from?")
def test_classify_statuses(lab):
    """Takes the status from status_code, or else from whole numbers in the text."""
    errors.judge(lab, errors.STATUSES)


@task("classify_error", points=3, hint=errors.ORDER_HINT)
def test_classify_order(lab):
    """Lets the first rule that matches win."""
    errors.judge(lab, errors.ORDER)


@task("classify_error", points=2, hint="What is the text made of?")
def test_classify_text(lab):
    """Reads the whole message and the error's code."""
    errors.judge(lab, errors.TEXT)


@task("classify_error", points=2, hint="Look at the names in type(error).__mro__.")
def test_classify_classes(lab):
    """Knows connection errors and time-outs by the names of their classes."""
    errors.judge(lab, errors.CLASSES)


@task("classify_error", points=2, hint="Go down the table with this error.")
def test_classify_real_errors(lab, record_property):
    """Classifies real errors from model providers."""
    right, total = real_errors.count_right(lab, real_errors.EVERY), len(real_errors.EVERY)
    note = f"classify_error gets {right} of the {total} real errors right."
    record_property("note", note + newer_errors.note(lab))
    errors.judge(lab, real_errors.GRADED)


@task("classify_error", points=1, hint="Only look at the error.")
def test_classify_effects(lab, clock, capfd):
    """Does not print a secret, change the error, or sleep."""
    traceback = pytest.raises(ValueError, int, "not a number").tb
    with no_secret_printed(capfd, "errors whose text holds a secret"):
        errors.judge(lab, errors.EXAMPLES)
        for recipe in errors.WITH_SECRETS:
            error = recipe.make().with_traceback(traceback)
            error.__cause__ = error.__context__ = ValueError("an earlier error")
            before = state(error=error)
            lab.classify_error(error)
            require_unchanged(before, state(error=error), recipe)
            require_no_wait(clock, recipe)


@task("classify_error", points=2, hint="Work out this error's text and statuses by hand.")
@settings(max_examples=25)
@example(cases=errors.ALL + error_edges.ALL)
@given(cases=errors.generated)
def test_classify_property(lab, cases):
    """Gets any mix of statuses, phrases and other numbers right."""
    errors.judge(lab, cases)


# Task 2


@task("get_retry_delay", points=4, hint="Work out the base first, then multiply it by the jitter.")
def test_delay_outage(lab, script):
    """Waits about 2, 4, 8, 16, 32 and 32 s through an outage."""
    delays.judge_outage(lab, script(*[ConnectionReset()] * len(delays.DEFAULTS)))
    delays.judge(lab, delays.DEFAULTS, draws=60, base_only=True)


@task("get_retry_delay", points=3, hint="Work out the base for this config by hand.")
def test_delay_config(lab):
    """Follows the session's own config."""
    delays.judge(lab, delays.CONFIGS, base_only=True)


@task("get_retry_delay", points=2, hint="What is consecutive_failures after these attempts?")
def test_delay_streak(lab):
    """Counts only failures in a row, and treats none as one."""
    delays.judge(lab, delays.STREAKS, draws=30, base_only=True)
    delays.judge_one_life(lab)


@task("get_retry_delay", points=3, hint="Multiply the capped base by a new random factor.")
def test_delay_spread(lab):
    """Spreads delays to both sides of the base, also at the cap."""
    for case in delays.SPREADS:
        delays.judge_one_session(lab, case, reach=0.12)
    delays.judge_herd(lab, delays.SPREADS[0])


@task("get_retry_delay", points=2, hint="Which function of `random` is uniform?", timeout=5)
def test_delay_uniform(lab):
    """Makes every factor from 0.8 to 1.2 equally likely."""
    delays.judge_evenness(lab, delays.SPREADS[2])
    for case in delays.SPREADS:
        delays.judge_one_session(lab, case._replace(hint=""), reach=0.19)


@task("get_retry_delay", points=1, hint="Only return the delay.")
def test_delay_effects(lab, clock):
    """Does not sleep or change the session."""
    for case in delays.ALL:
        session = case.history.session(lab)
        before = session_state(session)
        session.get_retry_delay()
        require_unchanged(before, session_state(session), case.history)
        require_no_wait(clock, case.history)
    delays.judge(lab, delays.CAPPED, draws=90, base_only=True)


@task("get_retry_delay", points=2, hint="Work out this base by hand, and compare.")
@settings(max_examples=30)
@example(cases=delays.ALL)
@given(cases=delays.generated)
def test_delay_property(lab, cases):
    """Stays within 20% of the base for any config."""
    delays.judge(lab, cases)


@task(
    "get_retry_delay",
    points=3,
    hint="What becomes of the power after so many failures?",
    timeout=10,
)
def test_delay_long_outage(lab):
    """Still works after 100,000 failures."""
    delays.judge_long_outages(lab)


# Task 1


@task("should_retry", points=4, hint="Follow rule 3 through this outage, one failure at a time.")
def test_retry_outage(lab, script):
    """Makes 4 attempts with max_retries=3."""
    model = script(*[ConnectionReset()] * 5)
    given = "only connection errors, with max_retries=3"
    retries.judge_run(lab, model, "transient", 4, given, max_retries=3)


@task("should_retry", points=2, hint="Which errors can go away by themselves?")
def test_retry_recovers(lab, script):
    """Rides out two connection errors, but stops at a 401."""
    model = script(ConnectionReset(), ConnectionReset(), "done")
    given = "two connection errors, then success"
    retries.judge_run(lab, model, "transient", 3, given)
    model = script(Unauthorized(), Unauthorized())
    retries.judge_run(lab, model, "auth", 1, "a 401")


@task("should_retry", points=4, hint="Both the error's type and its `retryable` have a say.")
def test_retry_kinds(lab):
    """Never retries AUTH, PERMANENT or an error that is not retryable."""
    retries.judge(lab, retries.KINDS)


@task("should_retry", points=4, hint="Compare the failures in a row with max_retries.")
def test_retry_budget(lab):
    """Allows N retries after the first attempt, and no more."""
    retries.judge(lab, retries.BUDGETS)


@task("should_retry", points=3, hint="What is consecutive_failures after these attempts?")
def test_retry_streak(lab):
    """Starts the budget afresh after a success."""
    retries.judge(lab, retries.STREAKS)


@task("should_retry", points=1, hint="Only return True or False.")
def test_retry_effects(lab, clock, capfd):
    """Does not print a secret, change anything, or sleep."""
    with no_secret_printed(capfd, "an error whose original_message holds a secret"):
        retries.judge(lab, retries.BASICS)
        for case in retries.WATCHED:
            session, info = case.history.session(lab), case.error_info(lab)
            before = session_state(session, error_info=info)
            session.should_retry(info)
            require_unchanged(before, session_state(session, error_info=info), case)
            require_no_wait(clock, case)


@task("should_retry", points=2, hint="Compare the failures in a row with max_retries.")
@settings(max_examples=20)
@example(cases=retries.ALL)
@given(cases=retries.generated)
def test_retry_property(lab, cases):
    """Keeps to the budget after any history."""
    retries.judge(lab, cases)


# Task 5


@task("decide_recovery", points=4, hint="Write one `if` for each rule, in order.")
def test_recovery_examples(lab):
    """Retries, rolls back, skips or escalates."""
    recoveries.judge(lab, recoveries.EXAMPLES)


@task("decide_recovery", points=4, hint="Rule 1 has two conditions, and comes first.")
def test_recovery_rollback(lab):
    """Rolls back partial commits after 2 failures in a row, before anything else."""
    recoveries.judge(lab, recoveries.ROLLBACKS, recoveries.its_target)


@task(
    "decide_recovery", points=4, hint="How did the last attempt end, and which rule speaks of that?"
)
def test_recovery_hopeless(lab):
    """Escalates an AUTH failure, and never retries a PERMANENT one."""
    recoveries.judge(lab, recoveries.HOPELESS_ERRORS)


@task("decide_recovery", points=4, hint="There may be no attempts yet, and max_retries may be 0.")
def test_recovery_budget(lab):
    """Retries within the given budget, or else the session's own."""
    recoveries.judge(lab, recoveries.BUDGETS)


@task("decide_recovery", points=2, hint="Only return the decision.")
def test_recovery_effects(lab, clock):
    """Does not change the session, or sleep."""
    recoveries.judge(lab, recoveries.EXAMPLES[:2])
    for case in recoveries.WATCHED:
        session = case.history.session(lab)
        before = session_state(session)
        lab.decide_recovery(session, **case.arguments)
        require_unchanged(before, session_state(session), case)
        require_no_wait(clock, case)


@task("decide_recovery", points=2, hint="Go down the five rules with this session.")
@settings(max_examples=20)
@example(cases=recoveries.ALL)
@given(cases=recoveries.generated)
def test_recovery_property(lab, cases):
    """Follows the five rules after any history, and gives a reason."""
    recoveries.judge(lab, cases, recoveries.its_target, recoveries.its_reason)


# All together. These carry no points, since a mistake has already cost them in its own task.


async def run(lab, model, **config):
    config = lab.RetryConfig(**config)
    success, result, session = await lab.run_with_retry(model.aio, "task-1", config)
    return success, result, session.attempt_count


@task("run_with_retry", points=0, hint="This runs tasks 1 to 4 together. Mend those first.")
async def test_run_recovers(lab, script):
    """Gets the result after two connection errors."""
    outcome = await run(lab, script(ConnectionReset(), ConnectionReset(), "done"))
    reason = "The run should succeed, with its result, on the third attempt."
    expect(outcome, (True, "done", 3), reason, input="two connection errors, then success")


@task("run_with_retry", points=0, hint="This runs tasks 1 to 4 together. Mend those first.")
async def test_run_gives_up(lab, script, capfd):
    """Gives up after max_retries, and at once on a 401, without printing a secret."""
    success, _, attempts = await run(lab, script(*[ConnectionReset()] * 9), max_retries=3)
    given = "only connection errors, with max_retries=3"
    expect((success, attempts), (False, 4), "The run should fail after 4 attempts.", input=given)
    given = "a 401 that quotes the key"
    with no_secret_printed(capfd, given):
        refusal = Exception(f"401 unauthorized: {KEY} with Bearer {TOKEN}")
        success, _, attempts = await run(lab, script(*[refusal] * 9))
    expect((success, attempts), (False, 1), "The run should fail after 1 attempt.", input=given)
