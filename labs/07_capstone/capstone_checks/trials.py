"""What the judges share: facts about a trial, and the form of a verdict."""

from pytest_agentlab import as_reply, is_fault

SLACK = 0.01  # seconds, for rounding


class Reason(str):
    """Why a promise is broken. A judge that has nothing to add gives a plain string.

    With `returned`, it is about the outcome itself, so the learner is shown their `return`.
    """

    def __new__(cls, text, *, returned=False, hint=""):
        reason = super().__new__(cls, text)
        reason.returned, reason.hint = returned, hint
        return reason


def whole_replies(trial):
    steps = [call.step for call in trial.run.world.model.calls]
    return [as_reply(step) for step in steps if not is_fault(step)]


def requested(trial):
    """The tool calls of whole replies."""
    return [call for reply in whole_replies(trial) for call in reply.tool_calls]


def answered(trial):
    """The name and arguments of each attempt at a tool that did not fail."""
    return [call.args for call in trial.run.world.effect.calls if not is_fault(call.step)]


def is_done(trial):
    return getattr(trial.run.result, "done", None) is True


def plural(count, word):
    return f"{count} {word}" if count == 1 else f"{count} {word}s"
