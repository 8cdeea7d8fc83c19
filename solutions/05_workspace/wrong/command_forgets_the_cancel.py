"""Kills nothing on a cancel."""

BREAKS = {"run_command": 3}
REPLACE = {
    "    finally:\n": ("    except asyncio.CancelledError:\n        raise\n    if True:\n"),
}
