"""Deletes the old file before the new one is in place."""

BREAKS = {"write_json_atomic": 1}
REPLACE = {
    "        temporary.replace(path)": (
        "        path.unlink(missing_ok=True)\n        temporary.rename(path)"
    )
}
