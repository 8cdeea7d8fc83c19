"""Kills nothing on a cancel."""

BREAKS = "run_command"
REPLACE = {
    "    finally:\n": ("    except asyncio.CancelledError:\n        raise\n    if True:\n"),
}
