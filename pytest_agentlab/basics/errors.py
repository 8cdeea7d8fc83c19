"""The error that users see as one line, with no traceback."""


class InputError(Exception):
    """Something the user gave us is wrong. The message is one line that names the cause."""
