"""Passes on the history that quotes the goal."""

BREAKS = {"generate_subtask_prompt": 3}
REPLACE = {
    'f"Goal: {subtask.goal}"': (
        'f"Goal: {subtask.goal}" + "".join(line for line in memory.history if subtask.goal in line)'
    ),
}
