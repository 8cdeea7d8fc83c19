"""The errors that users see as one line, with no traceback."""

from pytest_agentlab.basics.text import cut, printable


class InputError(Exception):
    """Something the user gave us is wrong. The message is one line that names the cause."""


class GraderLost(InputError):
    """The grader's own process died or hung. That is never taken for a verdict on the answer."""

    def __init__(self, cause: str) -> None:
        self.cause = printable(cut(cause, 500))
        super().__init__(f"the grader was lost: {self.cause}")
