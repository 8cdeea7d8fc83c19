"""The gauntlet's model, which answers by where a conversation stands."""

from dataclasses import dataclass
from typing import Any

from pytest_agentlab.promises.schedules import is_fault
from pytest_agentlab.sim.attempts import Attempt
from pytest_agentlab.sim.lineage import Moment
from pytest_agentlab.sim.replies import Reply, ToolCall, as_reply
from pytest_agentlab.sim.script import Script, evaluated
from pytest_agentlab.sim.timing import without_delay

Conversation = tuple[tuple[str, str], ...]


@dataclass
class Progress:
    """Where a caller stood after one attempt."""

    moment: Moment
    turn: int
    next_turn: int
    opened_at: int
    """The turn at which the caller's latest conversation began."""
    next_opening: int
    """The turn that the caller gets if it starts a new conversation."""
    over_http: bool
    streamed: bool


class Model(Script):
    """Each reply among the steps is one turn, and the faults before it fire at that turn, once.

    If the last step is a fault, it is an outage: once reached, it is all that any call gets.
    The models of one world share `failed`, so that a fallback takes over at the same turn.
    """

    def __init__(self, *steps: Any, failed: dict[Conversation, int], **options: Any) -> None:
        super().__init__(*steps, repeat=True, **options)
        self._turns: list[list[Any]] = [[]]
        for step in self.steps[:-1]:
            self._turns[-1].append(step)
            if not is_fault(step):
                self._turns.append([])
        self._turns[-1].append(self.steps[-1])
        self._failed = failed
        self._is_down = False
        self._asked: dict[Conversation, int] = {}
        self._answered: list[tuple[Conversation, int]] = []
        """Each conversation that got a reply and has not come back yet, with its next turn."""
        self.progress: list[Progress] = []
        self.callers = 0
        """How many callers have worked beside each other."""

    def _next_step(self, attempt: Attempt) -> Any:
        self._played += 1
        conversation = attempt.conversation
        before = next((p for p in self.progress[::-1] if attempt.moment.follows(p.moment)), None)
        self.callers += before is None
        continued = self._take_continued(conversation)
        is_opening = continued is None and bool(conversation) and not _has_a_reply(conversation)
        known = self._asked.get(conversation, self._failed.get(conversation))
        if known is not None:  # A retry, a restart, a twin or a fallback.
            turn = known
        elif continued is not None:
            turn = continued
        elif before is None:
            turn = 0
        elif is_opening:
            turn = before.next_opening
        else:  # The history is not shown, or it was shortened.
            turn = before.next_turn
        turn = min(turn, len(self._turns) - 1)
        step = evaluated(self._step_at(turn), attempt)
        opened_at = before.opened_at if before and not is_opening else turn
        self._remember(attempt, step, turn, opened_at)
        return step

    def _remember(self, attempt: Attempt, step: Any, turn: int, opened_at: int) -> None:
        step, conversation, request = without_delay(step), attempt.conversation, attempt.request
        next_turn = turn if is_fault(step) else turn + 1
        if conversation:
            self._asked[conversation] = turn
            if is_fault(step):
                self._failed[conversation] = turn
            if not isinstance(step, BaseException):
                self._answered.append((conversation, next_turn))
        # After a final answer, the replies that are left belong to the next stage of a pipeline.
        asks_for_tools = isinstance(step, Reply | ToolCall) and as_reply(step).tool_calls
        has_next_stage = turn < next_turn < len(self._turns) and not asks_for_tools
        next_opening = next_turn if has_next_stage else opened_at
        streamed = bool(request and request.stream)
        self.progress.append(
            Progress(
                attempt.moment, turn, next_turn, opened_at, next_opening, bool(request), streamed
            )
        )

    def _step_at(self, turn: int) -> Any:
        if self._is_down:
            return self.steps[-1]
        steps = self._turns[turn]
        if len(steps) > 1:
            return steps.pop(0)
        self._is_down = is_fault(steps[0])
        return steps[0]

    def _take_continued(self, conversation: Conversation) -> int | None:
        """The next turn of the answered conversation that this one adds to, if there is one."""
        starts = [
            (earlier, turn)
            for earlier, turn in self._answered
            if len(earlier) < len(conversation) and conversation[: len(earlier)] == earlier
        ]
        if not starts:
            return None
        longest = max(starts, key=lambda start: (len(start[0]), start[1]))
        self._answered.remove(longest)
        return longest[1]


def _has_a_reply(conversation: Conversation) -> bool:
    return any(role == "assistant" for role, _ in conversation)
