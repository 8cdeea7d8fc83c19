"""Removes the old checkpoint before moving the new one in."""

BREAKS = {"run_task": 6}
REPLACE = {
    "draft.replace(path)": ("path.unlink(missing_ok=True)\n        draft.rename(path)"),
}
