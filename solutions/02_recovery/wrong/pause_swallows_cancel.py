"""Turns a cancel into giving up."""

BREAKS = "wait_for_resume"
REPLACE = {
    "        return True\n": (
        "        return True\n    except asyncio.CancelledError:\n        return False\n"
    )
}
