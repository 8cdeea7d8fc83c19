"""Marks a name that is taken, but always in the same way."""

BREAKS = {"status_report": 4}
REPLACE = {
    'f"~{len(lines) + 1}"': '"~2"',
    "lines[name] =": "lines[task_id if name in lines else name] =",
}
