"""Writes the checkpoint in place."""

BREAKS = {"run_task": 6}
REPLACE = {
    'path.with_name(f"{path.name}.tmp")': "path",
}
