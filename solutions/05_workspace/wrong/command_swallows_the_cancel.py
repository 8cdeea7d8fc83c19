"""Takes a cancel for a time-out."""

BREAKS = "run_command"
REPLACE = {
    "except TimeoutError:": ("except (TimeoutError, asyncio.CancelledError):"),
}
