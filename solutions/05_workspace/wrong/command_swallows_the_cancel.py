"""Takes a cancel for a time-out."""

BREAKS = {"run_command": 4}
REPLACE = {
    "except TimeoutError:": ("except (TimeoutError, asyncio.CancelledError):"),
}
