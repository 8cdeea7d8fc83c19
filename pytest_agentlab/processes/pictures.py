"""Asking a worker for one of a lab's pictures."""

from typing import Protocol

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.processes.channel import Message
from pytest_agentlab.processes.lost import PICTURE, Lost
from pytest_agentlab.reports import plots
from pytest_agentlab.reports.pictures import NoPicture


class _Worker(Protocol):
    def ask(self, request: Message, seconds: float) -> Message: ...


def ask_for_picture(worker: _Worker | None, name: str, answer: Answer) -> plots.Chart:
    """`worker` has loaded `answer`, or is None if none could."""
    if worker is None:
        raise NoPicture(f"{answer.name} cannot be loaded.")
    try:
        reply = worker.ask({"picture": name}, PICTURE)
    except Lost as lost:
        where = f" ({answer.place(lost.line)})" if lost.line else ""
        raise NoPicture(f"{lost}{where}") from None
    if "problem" in reply:
        raise NoPicture(reply["problem"])
    return plots.from_json(reply)
