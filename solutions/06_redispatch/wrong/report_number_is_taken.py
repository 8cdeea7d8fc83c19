"""Numbers a name that is taken, though another id may end in that number."""

BREAKS = {"status_report": 4}
REPLACE = {
    'f"~{len(lines) + 1}"': 'f"{len(lines) + 1:02}"',
    "lines[name] =": "lines[task_id if name in lines else name] =",
}
