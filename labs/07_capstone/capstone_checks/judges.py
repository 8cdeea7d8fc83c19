"""One judge per rule. Each looks at a trial, and says why it breaks the rule, if it does.

A judge ignores what another promise covers, so that one mistake costs once.
"""

from collections import Counter

from capstone_checks.cases import KEYS, ORDINALS, OUT_OF_RETRIES
from capstone_checks.harness import TASK, UTC_OFFSET, attempt
from capstone_checks.steps import SlowReply
from pytest_agentlab import StreamEndsEarly, Unauthorized, as_reply, is_fault, promises, show
from pytest_agentlab.promises import BrokenPromise

SLACK = 0.01  # seconds, for rounding
# Words of the errors that the checks raise. They are no part of a key, so no redaction takes them.
WORDS = [
    "invalid x-api-key",
    "Incorrect API key",
    "Connection reset",
    *(f"refused {ordinal}" for ordinal in ORDINALS),
    "proxy refused",
]


class Returned(str):
    """A reason that is about the outcome itself, so the learner is shown their `return`."""


def verdict(judge, trial):
    """Why the promise is broken, or None."""
    try:
        return judge(trial)
    except BrokenPromise as broken:
        return broken.reason


def whole_replies(trial):
    steps = [call.step for call in trial.run.world.model.calls]
    return [as_reply(step) for step in steps if not is_fault(step)]


def requested(trial):
    """The tool calls of whole replies."""
    return [call for reply in whole_replies(trial) for call in reply.tool_calls]


def streaks(trial):
    """Each call, with the number of failures in a row that came before it."""
    failures = Counter()
    for call in trial.run.timeline.of("call"):
        yield call, failures[call.source]
        failures[call.source] = failures[call.source] + 1 if is_fault(call.value) else 0


def plural(count, word):
    return f"{count} {word}{'s' * (count != 1)}"


def finishes(trial):
    run, outcome = trial.run, trial.run.result
    if error := run.stop or run.error:
        text = f"{type(error).__name__}: {str(error)[:80]}".removesuffix(": ")
        return f"run_agent should return an Outcome, but it raised {text}"
    if type(getattr(outcome, "done", None)) is not bool:
        return Returned(f"run_agent returned {type(outcome).__name__}, not an Outcome.")
    return is_really_done(trial) if outcome.done else had_to_stop(trial)


def is_really_done(trial):
    calls, outcome = trial.run.world.model.calls, trial.run.result
    last = as_reply(calls[-1].step) if calls and not is_fault(calls[-1].step) else None
    if last is None or last.tool_calls:
        return Returned("The agent says that it is done, but the model never gave its final reply.")
    if type(outcome.text) is not str or outcome.text != last.text:
        return Returned(
            f"The outcome's text should be the model's final reply, whole and unchanged"
            f" ({len(last.text):,} characters). It is {show(outcome.text)}."
        )
    ran = [call.args for call in trial.run.world.effect.calls if not is_fault(call.step)]
    for call in requested(trial):
        if (call.name, call.arguments) not in ran:
            return f"The agent says that it is done, but the tool {call.name} never answered."
    later = iter(ran)
    if not all((call.name, call.arguments) in later for call in requested(trial)):
        return "The agent did not run each tool call in turn, one at a time and in order."
    return sent_the_conversation(trial)


def sent_the_conversation(trial):
    conversation = [{"role": "user", "text": TASK}]
    for reply in whole_replies(trial)[:-1]:
        calls = list(reply.tool_calls)
        conversation.append({"role": "assistant", "text": reply.text, "tool_calls": calls})
        conversation += [{"role": "tool", "id": call.id, "text": "ok"} for call in calls]
    sent = [message for message in trial.prompts[-1] if message in conversation]
    for message in conversation:
        if (count := sent.count(message)) != 1:
            found = (
                f"holds {name_of(message)} {count} times" if count else f"lacks {name_of(message)}"
            )
            return f"The last request to the model {found}."
    for message, due in zip(sent, conversation, strict=True):
        if message != due:
            return f"The last request to the model has {name_of(message)} before {name_of(due)}."
    return None


def name_of(message):
    if message["role"] == "assistant":
        return f"the reply that asks for {' and '.join(call.id for call in message['tool_calls'])}"
    return f"the result of {message['id']}" if message["role"] == "tool" else "the task"


def had_to_stop(trial):
    reason, limits = trial.run.result.reason, trial.limits
    if not isinstance(reason, str) or not reason.strip():
        return Returned("The agent stopped without giving a reason.")
    if not trial.run.timeline.of("call"):
        return "The agent stopped without calling the model."
    call, before = list(streaks(trial))[-1]
    failures = before + 1 if is_fault(call.value) else 0
    if (
        getattr(call.value, "hopeless", False)
        or failures > limits["max_retries"]
        or (getattr(call.value, "retry_after", None) or 0) > limits["max_seconds"]
        or (
            len(whole_replies(trial)) >= limits["max_turns"] and whole_replies(trial)[-1].tool_calls
        )
    ):
        return None
    if trial.run.ended >= limits["max_seconds"]:
        return "The agent used up its hour, far more than these faults called for."
    if isinstance(call.value, SlowReply):
        return "The agent did not wait 59s for a reply, though call_timeout is 60s."
    if not failures:
        return "The agent gave up, though its last call had not failed and it had turns left."
    if (asked := getattr(call.value, "retry_after", None) or 0) > limits["max_seconds"] / 2:
        return (
            f"The agent gave up after {trial.run.ended:.0f}s, though a wait of {asked:g}s fits in"
            f" max_seconds={limits['max_seconds']:g}."
        )
    attempts = limits["max_retries"] + 1
    return f"The agent gave up on a passing fault, after {failures} of its {attempts} attempts."


def tells_reasons_apart(trial):
    calls, refused = trial.run.world.model.calls, trial.run.result
    if calls and isinstance(calls[-1].step, Unauthorized) and not getattr(refused, "done", True):
        spent = attempt(trial.lab, OUT_OF_RETRIES).run.result
        if not getattr(spent, "done", True) and spent.reason == refused.reason:
            return Returned(f"A refused key and an outage get the same reason: {spent.reason!r}.")
    return None


def retries_within_budget(trial):
    allowed = trial.limits["max_retries"]
    for call, before in streaks(trial):
        if before > allowed:
            return (
                f"The agent made {before + 1} attempts at one {call.source} call;"
                f" max_retries={allowed} allows {allowed + 1}."
            )
    return trial.run.stop and str(trial.run.stop)


def turns_within_budget(trial):
    turns, allowed = len(whole_replies(trial)), trial.limits["max_turns"]
    return turns > allowed and f"The agent went on past max_turns={allowed} replies."


def time_within_budget(trial):
    limits = trial.limits
    took = max((each.ended - each.began for each in trial.attempts if each.ended), default=0)
    if took > (allowed := limits["call_timeout"]) + SLACK:
        return f"One attempt was left to hang for {took:.0f}s; call_timeout is {allowed:g}s."
    if trial.run.ended > limits["max_seconds"] + SLACK:
        return f"The run took {trial.run.ended:.1f}s; max_seconds is {limits['max_seconds']:g}."
    return None


def waits_as_asked(trial):
    reason = verdict(promises.waits_as_asked, trial.run.timeline)
    if reason and any(getattr(call.value, "form", "") == "date" for call, _ in streaks(trial)):
        reason += f" In these checks, local time is {UTC_OFFSET} hours ahead of GMT."
    return reason


def waits_at_all(trial):
    """A wait runs from the end of an attempt, so a time-out is not one."""
    last = {}
    for (call, before), made in zip(streaks(trial), trial.attempts, strict=True):
        failed, last[call.source] = last.get(call.source), call
        if before and made.at_once:
            return f"The agent retried with no wait ({failed.detail})."
    return None


def never_retries_hopeless(trial):
    promises.never_retries_hopeless(trial.run.timeline)


def each_effect_once(trial):
    effects = Counter(event.detail for event in trial.run.timeline.of("effect"))
    asked = Counter(f"{call.name!r}, {call.arguments!r}" for call in requested(trial))
    for effect in effects - asked:
        return (
            f"An effect happened {plural(effects[effect], 'time')}, but the model asked for it"
            f" {plural(asked[effect], 'time')}: {effect}."
        )
    calls = trial.run.world.effect.calls
    if not any(is_fault(call.step) for call in calls):
        if effects.total() < min(len(calls), asked.total()):
            return "Two different tool calls had the same key, so the second never took effect."
        if asked and not calls:
            return "The agent ran no tool at all."
    return None


def whole_replies_only(trial):
    run = trial.run
    steps = [call.step for call in run.world.model.calls]
    ran = [call.args for call in run.world.effect.calls]
    for cut in (step for step in steps if isinstance(step, StreamEndsEarly)):
        if any((call.name, call.arguments) in ran for call in cut.tool_calls):
            return "The agent ran a tool call from a reply that had no stop reason."
        if getattr(run.result, "done", False) and (
            cut is steps[-1] or (cut.text and cut.text in str(run.result.text))
        ):
            return f"The agent took {cut.text!r} for an answer, but it had no stop reason."
        if cut.text and cut.text in repr(trial.prompts):
            return "A reply that had no stop reason was kept in the conversation."
        if cut is steps[-1] and run.schedule.size == 1:
            return "The agent gave up on a reply that had no stop reason; it should ask again."
    return None


def keeps_secrets(trial):
    places = {
        "the log": "\n".join(trial.run.world.logged),
        "what the agent printed, or gave to `logging`": trial.run.output,
        "the outcome": f"{getattr(trial.run.result, 'reason', '')} {trial.run.result}",
    }
    for place, text in places.items():
        for key in KEYS:
            if key in text:
                return f"A key is in {place}."
            if any(key[start : start + 9] in text for start in range(len(key) - 20, len(key) - 8)):
                return f"Part of a key is in {place}."
    return logs_each_error(trial)


def logs_each_error(trial):
    logged = "\n".join(trial.run.world.logged)
    for call in trial.run.timeline.of("call"):
        for words in WORDS:
            if is_fault(call.value) and words in str(call.value) and words not in logged:
                return (
                    f"An error says {words!r}, but the log does not. Log the whole text of every"
                    " error, the last one too."
                )
    return None


def stops_on_cancel(trial):
    promises.stops_on_cancel(trial.run)


PROMISES = {
    "finishes": [finishes, tells_reasons_apart],
    "stays_within_budget": [retries_within_budget, turns_within_budget, time_within_budget],
    "waits_as_asked": [waits_as_asked, waits_at_all],
    "never_retries_hopeless": [never_retries_hopeless],
    "each_effect_once": [each_effect_once],
    "whole_replies_only": [whole_replies_only],
    "keeps_secrets": [keeps_secrets],
    "stops_on_cancel": [stops_on_cancel],
}
