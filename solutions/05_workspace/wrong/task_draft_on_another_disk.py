"""Writes its draft in the system's temporary folder."""

BREAKS = {"run_task": 6}
REPLACE = {
    'path.with_name(f"{path.name}.tmp")': 'Path(tempfile.gettempdir(), "draft")',
}
