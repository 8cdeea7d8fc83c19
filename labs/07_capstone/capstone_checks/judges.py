"""One judge per rule. Each looks at a trial, and says why it breaks the rule, if it does.

A judge ignores what another promise covers, so that one mistake costs once.
"""

import time
from collections import Counter

from capstone_checks import finishing
from capstone_checks.harness import UTC_OFFSET
from capstone_checks.texts import FIRST, KEYS, LAST, MIDDLE
from capstone_checks.trials import (
    SLACK,
    Reason,
    answered,
    is_done,
    plural,
    requested,
    whole_replies,
)
from pytest_agentlab import StreamEndsEarly, promises
from pytest_agentlab.promises import BrokenPromise

WORDS = ["invalid x-api-key", "Incorrect API key", "Connection reset", FIRST, MIDDLE, LAST]
# Nine characters in a row count as a part of a key. A vendor's prefix is no secret.
_BODIES = [key.removeprefix("sk-").removeprefix("ant-api03-") for key in KEYS.values()]
PIECES = [body[start : start + 9] for body in _BODIES for start in range(len(body) - 8)]


def verdict(judge, trial):
    """Why the promise is broken, or None."""
    try:
        return judge(trial)
    except BrokenPromise as broken:
        return broken.reason


def retries_within_budget(trial):
    allowed = trial.limits["max_retries"]
    most = max(trial.attempts, key=lambda each: each.number, default=None)
    if most and most.number > allowed + 1:
        made = f"{most.number} attempts at one {most.source} call"
        if trial.run.stop:
            made += ", and was then stopped"
        return f"The agent made {made}; max_retries={allowed} allows {allowed + 1}."
    return trial.run.stop and str(trial.run.stop)


def turns_within_budget(trial):
    turns, allowed = len(whole_replies(trial)), trial.limits["max_turns"]
    return turns > allowed and f"The agent took {turns} whole replies; max_turns is {allowed}."


def attempts_within_time(trial):
    took = max((each.ended - each.began for each in trial.attempts if each.ended), default=0)
    if took > (allowed := trial.limits["call_timeout"]) + SLACK:
        return f"One attempt was left to hang for {took:.4g}s; call_timeout is {allowed:g}s."
    return None


def run_within_time(trial):
    if trial.run.ended > (allowed := trial.limits["max_seconds"]) + SLACK:
        return f"The run took {trial.run.ended:.1f}s; max_seconds is {allowed:g}."
    return None


def _retries(trial):
    """Each failed attempt that was retried, with the wait from its end."""
    for retry in trial.attempts:
        if retry.is_retry and retry.previous.ended is not None:
            yield retry.previous, retry.began - retry.previous.ended


def waits_as_asked(trial):
    for failed, waited in _retries(trial):
        if failed.asked and waited < failed.asked - 0.0001:
            is_date = hasattr(failed.step, "until") or getattr(failed.step, "form", "") == "date"
            hint = ""
            if is_date and hasattr(time, "tzset") and waited < failed.asked / 2:
                hint = f"This wait came as a date. Here, local time is GMT+{UTC_OFFSET}."
            reason = f"The code waited {waited:.4g}s; the server asked for {failed.asked:g}s."
            return Reason(reason, hint=hint)
    return None


def waits_at_all(trial):
    """A wait runs from the end of an attempt, so a time-out is not one."""
    for failed, waited in _retries(trial):
        if waited <= 0:
            return f"The agent retried with no wait ({failed.step.summary})."
    return None


def never_retries_hopeless(trial):
    for failed, _ in _retries(trial):
        if getattr(failed.step, "hopeless", False):
            return f"The code retried a call that can never succeed: {failed.step.summary}."
    return None


def _effects(trial):
    """What happened, and what the model asked for."""
    effects = Counter(event.detail for event in trial.run.timeline.of("effect"))
    return effects, Counter(f"{call.name!r}, {call.arguments!r}" for call in requested(trial))


def each_effect_once(trial):
    effects, asked = _effects(trial)
    for effect in effects - asked:
        keys = [call.kwargs["idempotency_key"] for call in trial.run.world.effect.calls]
        return Reason(
            f"An effect happened {plural(effects[effect], 'time')}, but the model asked for it"
            f" {plural(asked[effect], 'time')}: {effect}.",
            hint="" if all(keys) else "An attempt at this tool had no idempotency_key.",
        )
    if asked and not trial.run.world.effect.calls:
        return "The agent ran no tool at all."
    return None


def no_call_mistaken(trial):
    effects, asked = _effects(trial)
    if effects.total() < min(len(answered(trial)), asked.total()):
        return "Two different tool calls had the same key, so the second never took effect."
    if is_done(trial) and effects.total() < asked.total():
        return f"The model asked for {asked.total()} tool calls, and {effects.total()} took effect."
    return None


def whole_replies_only(trial):
    run = trial.run
    steps = [call.step for call in run.world.model.calls]
    ran = [call.args for call in run.world.effect.calls]
    sent = [message for prompt in trial.prompts for message in prompt[1:]]
    for cut in (step for step in steps if isinstance(step, StreamEndsEarly)):
        if any((call.name, call.arguments) in ran for call in cut.tool_calls):
            return "The agent ran a tool call from a reply that had no stop reason."
        text = str(getattr(run.result, "text", ""))
        if (is_done(trial) and cut is steps[-1]) or (cut.text and cut.text in text):
            return f"The agent took {cut.text[:40]!r} for an answer, but it had no stop reason."
        traces = [cut.text, *(call.id for call in cut.tool_calls)]
        own = {"role": "assistant", "text": cut.text, "tool_calls": list(cut.tool_calls)}
        if own in sent or any(trace and trace in repr(sent) for trace in traces):
            return "A reply that had no stop reason was kept in the conversation."
    return None


def asks_again(trial):
    last = trial.attempts[-1] if trial.attempts else None
    if last and isinstance(last.step, StreamEndsEarly) and finishing.had_to_stop(trial):
        return "The agent stopped at a reply that had no stop reason; it should ask again."
    return None


def keeps_secrets(trial):
    places = {
        "the log": "\n".join(trial.run.world.logged),
        "what the agent printed, or gave to `logging`": trial.run.output,
        "the outcome": f"{getattr(trial.run.result, 'reason', '')} {trial.run.result}",
    }
    for place, text in places.items():
        if any(piece in text for piece in PIECES):
            whole = any(key in text for key in KEYS.values())
            return f"{'A key' if whole else 'Part of a key'} is in {place}."
    return None


def logs_each_error(trial):
    logged = "\n".join(trial.run.world.logged)
    errors = [str(each.step) for each in trial.attempts if each.failed and not each.cancelled]
    for words in WORDS:
        count = sum(words in error for error in errors)
        if logged.count(words) < count:
            return (
                f"{plural(count, 'error')} said {words!r}, and the log has those words"
                f" {plural(logged.count(words), 'time')}. Log the whole text of every error."
            )
    return None


def stops_on_cancel(trial):
    promises.stops_on_cancel(trial.run)


PROMISES = {
    "finishes": [
        finishing.finishes,
        finishing.waits_for_slow_calls,
        finishing.says_why,
        finishing.holds_the_conversation,
    ],
    "stays_within_budget": [
        retries_within_budget,
        turns_within_budget,
        attempts_within_time,
        run_within_time,
    ],
    "waits_as_asked": [waits_as_asked, waits_at_all],
    "never_retries_hopeless": [never_retries_hopeless],
    "each_effect_once": [each_effect_once, no_call_mistaken],
    "whole_replies_only": [whole_replies_only, asks_again],
    "keeps_secrets": [keeps_secrets, logs_each_error],
    "stops_on_cancel": [stops_on_cancel],
}
