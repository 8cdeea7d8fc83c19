"""Refuses to overwrite the draft that a crash left behind."""

BREAKS = {"run_task": 6}
REPLACE = {
    "draft.write_text(": ("draft.touch(exist_ok=False)\n        draft.write_text("),
}
