"""Swallows a cancel if RESUME is there."""

BREAKS = {"wait_for_resume": 7}
REPLACE = {
    "        return True\n    finally:": (
        "        return True\n"
        "    except asyncio.CancelledError:\n"
        "        if resume.exists():\n"
        "            return True\n"
        "        raise\n"
        "    finally:"
    )
}
