"""Adds a line for every note that it leaves out."""

BREAKS = {"generate_subtask_prompt": 3}
REPLACE = {
    'f"Goal: {subtask.goal}"': (
        'f"Goal: {subtask.goal}" + "\\n(a note was left out)" * (len(memory.notes) - len(notes))'
    ),
}
