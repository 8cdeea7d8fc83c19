"""Writes the checkpoint in place."""

BREAKS = "run_task"
REPLACE = {
    'path.with_name(f"{path.name}.tmp")': "path",
}
