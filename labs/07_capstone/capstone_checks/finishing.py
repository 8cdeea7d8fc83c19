"""The judges of task 1. Each says why a trial breaks its rule, if it does."""

from itertools import pairwise

from capstone_checks.cases import OUT_OF_RETRIES, SILENT_OUTAGES
from capstone_checks.harness import attempt, result_of
from capstone_checks.texts import TASK
from capstone_checks.trials import SLACK, Reason, answered, is_done, requested, whole_replies
from pytest_agentlab import StreamEndsEarly, Unauthorized, as_reply, is_fault, show

MAY_ADD = 60  # seconds that the handout lets an agent add to each wait


def finishes(trial):
    if reason := _ends_properly(trial):
        return reason
    # What follows a cut reply is for task 6 to judge.
    return None if is_done(trial) or _ends_on_a_cut(trial) else had_to_stop(trial)


def _ends_on_a_cut(trial):
    return trial.attempts and isinstance(trial.attempts[-1].step, StreamEndsEarly)


def _ends_properly(trial):
    run, outcome = trial.run, trial.run.result
    if run.stop:
        return f"The agent never returned an Outcome. {run.stop}"
    if run.error:
        text = f"{type(run.error).__name__}: {str(run.error)[:80]}".removesuffix(": ")
        return f"run_agent should return an Outcome, but it raised {text}"
    if type(getattr(outcome, "done", None)) is not bool:
        return Reason(f"run_agent returned {show(outcome)}, not an Outcome.", returned=True)
    return _is_really_done(trial) if outcome.done and not _ends_on_a_cut(trial) else None


def _is_really_done(trial):
    calls = trial.run.world.model.calls
    if not calls or is_fault(calls[-1].step) or as_reply(calls[-1].step).tool_calls:
        reason = "The agent says that it is done, but the model never gave its final reply."
        return Reason(reason, returned=True)
    names = [name for name, _ in answered(trial)]
    for call in requested(trial):
        if call.name not in names:
            return f"The agent says that it is done, but the tool {call.name} never answered."
    return None


def had_to_stop(trial):
    limits, replies = trial.limits, whole_replies(trial)
    if not trial.attempts:
        has_none = 0 in (limits[name] for name in ("max_turns", "max_seconds", "call_timeout"))
        return None if has_none else "The agent stopped without calling the model."
    last = trial.attempts[-1]
    needed = sum(each.ended - each.began for each in trial.attempts if each.ended)
    needed += sum(each.asked + MAY_ADD for each in trial.attempts if each.failed)
    if (
        getattr(last.step, "hopeless", False)
        or (last.failed and last.number > limits["max_retries"])
        or (len(replies) >= limits["max_turns"] and replies[-1].tool_calls)
        or needed >= limits["max_seconds"]
    ):
        return None
    if last.number > 7 and trial.run.ended > limits["max_seconds"] / 20:
        return None  # A backoff with no cap is allowed, and its next wait may not fit.
    if trial.run.ended >= limits["max_seconds"] - SLACK:
        return Reason(
            f"The agent used up its {limits['max_seconds']:g}s. These faults call for at most"
            f" {needed:.0f}s, with a minute added to every wait.",
            hint="Compare each wait in the timeline with what the server asked for.",
        )
    if last.cancelled and not last.failed:
        return (
            f"The agent ended an attempt after {last.ended - last.began:.4g}s, though call_timeout"
            f" is {limits['call_timeout']:g} and max_seconds is {limits['max_seconds']:g}."
        )
    if not last.failed:
        return "The agent gave up, though its last call had not failed and it had turns left."
    reason = (
        f"The agent gave up on a failure that is not hopeless, after {last.number} of its"
        f" {limits['max_retries'] + 1} attempts."
    )
    if last.asked:
        reason += f" A wait of {last.asked:g}s fits in max_seconds={limits['max_seconds']:g}."
    return reason


def waits_for_slow_calls(trial):
    """An agent that ends an attempt early may still finish, since a retry repeats the step."""
    for each in trial.attempts:
        took, allowed = each.ended - each.began, trial.limits["call_timeout"]
        if each.cancelled and took < allowed - SLACK and is_done(trial):
            return f"The agent ended an attempt after {took:.4g}s; call_timeout is {allowed:g}."
    if any(each.number > trial.limits["max_retries"] + 1 for each in trial.attempts):
        return None  # Too many retries are for task 2 to judge.
    return finishes(trial)


def says_why(trial):
    if reason := _ends_properly(trial):
        return reason
    outcome = trial.run.result
    if outcome.done:
        return None
    if not isinstance(outcome.reason, str) or not outcome.reason.strip():
        return Reason("The agent stopped without giving a reason.", returned=True)
    return _tells_a_refused_key(trial) if trial.attempts else None


def _tells_a_refused_key(trial):
    last = trial.attempts[-1]
    if isinstance(last.step, Unauthorized):
        outage, hint = OUT_OF_RETRIES[last.source], ""
    elif getattr(last.step, "status_code", None) == 401 and not str(last.step):
        outage = SILENT_OUTAGES[last.source]
        hint = "Neither error had any text. Say in words of your own why the agent stopped."
    else:
        return None
    spent = attempt(trial.lab, outage).run.result
    if not getattr(spent, "done", True) and spent.reason == trial.run.result.reason:
        reason = f"A refused key and an outage get the same reason: {spent.reason!r}."
        return Reason(reason, returned=True, hint=hint)
    return None


def holds_the_conversation(trial):
    if not is_done(trial):
        # Giving up on a fault is for another check to judge.
        return _ends_properly(trial) if trial.run.schedule.size else finishes(trial)
    if reason := _ends_properly(trial):
        return reason
    if not _ends_on_a_cut(trial):
        return _gives_the_text(trial) or _runs_in_turn(trial) or _sends_all(trial)
    return None


def _gives_the_text(trial):
    text, due = trial.run.result.text, whole_replies(trial)[-1].text
    if not all(reply.tool_calls for reply in whole_replies(trial)[:-1]):
        return "The agent called the model again after a whole reply that asks for no tool."
    if type(text) is not str or text != due:
        return Reason(
            f"The outcome's text should be the model's final reply, whole and unchanged"
            f" ({len(due):,} characters). It is {show(text)}.",
            returned=True,
        )
    return None


def _runs_in_turn(trial):
    ran, due = answered(trial), [(call.name, call.arguments) for call in requested(trial)]
    if len(ran) > len(due):
        return "The agent ran a tool call again, though it had given its result."
    if ran != due:
        return "The agent did not run each tool call, with its own arguments and in order."
    if any(later.began < each.ended - SLACK for each, later in pairwise(trial.attempts)):
        return "The agent began a call before the one before it had ended."
    return None


def _sends_all(trial):
    conversation = [{"role": "user", "text": TASK}]
    for sent, call in zip(trial.prompts, trial.run.world.model.calls, strict=True):
        if sent != conversation and (fault := _difference(sent, conversation)):
            return f"A request to the model {fault}."
        if not is_fault(call.step):
            reply = as_reply(call.step)
            calls = list(reply.tool_calls)
            conversation.append({"role": "assistant", "text": reply.text, "tool_calls": calls})
            conversation += [{"role": "tool", "id": c.id, "text": result_of(c.name)} for c in calls]
    return None


def _difference(sent, conversation):
    """The agent may add messages of its own."""
    sent = [message for message in sent if message in conversation]
    if sent == conversation:
        return None
    for message in conversation:
        count = sent.count(message)
        if count > conversation.count(message):
            return f"holds {_name_of(message)} {count} times"
        if count < conversation.count(message):
            return f"lacks {_name_of(message)}, or has changed it"
    early, due = next(pair for pair in zip(sent, conversation, strict=True) if pair[0] != pair[1])
    return f"has {_name_of(early)} before {_name_of(due)}"


def _name_of(message):
    if message["role"] == "assistant":
        return f"the reply that asks for {message['tool_calls'][0].id}"
    if message["role"] == "tool":
        return f"the result of {message['id']} ({len(message['text']):,} characters)"
    return f"the task ({len(TASK):,} characters, with white space at both ends)"
