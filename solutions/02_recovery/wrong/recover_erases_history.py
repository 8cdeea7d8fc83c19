"""Erases the attempts on a reset, so the budget never runs out."""

BREAKS = {"execute_recovery": 5}
REPLACE = {
    "    if again:\n": (
        "    if again:\n"
        '        memory["attempts"] = [a for a in memory["attempts"] if a["subtask"] != '
        "subtask_id]\n"
        "        save(project.memory, memory)\n"
    )
}
