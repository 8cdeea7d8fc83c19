"""Knows only some of git's status letters."""

BREAKS = {"review_attempt": 1}
REPLACE = {
    "memory = read_json(project.memory)\n    if status": (
        'uncommitted = re.search(r"^.?[MAD?]", uncommitted, re.M)\n'
        "    memory = read_json(project.memory)\n"
        "    if status"
    )
}
