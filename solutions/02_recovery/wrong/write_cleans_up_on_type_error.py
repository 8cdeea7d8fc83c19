"""Cleans up after a TypeError only, though a circular list raises ValueError."""

BREAKS = {"write_json_atomic": 3}
REPLACE = {
    "    finally:\n        temporary.unlink(missing_ok=True)": (
        "    except TypeError:\n        temporary.unlink()\n        raise"
    ),
}
