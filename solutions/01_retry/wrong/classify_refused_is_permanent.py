"""Gives up on an aborted or refused connection."""

BREAKS = {"classify_error": 6}
REPLACE = {
    "names = [cls": (
        "if type(error) in (ConnectionRefusedError, ConnectionAbortedError):\n"
        "        return ErrorType.PERMANENT\n"
        "    names = [cls"
    )
}
