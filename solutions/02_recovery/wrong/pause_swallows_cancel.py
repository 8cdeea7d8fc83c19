"""Turns a cancel into giving up."""

BREAKS = {"wait_for_resume": 7}
REPLACE = {
    "        return True\n": (
        "        return True\n    except asyncio.CancelledError:\n        return False\n"
    )
}
