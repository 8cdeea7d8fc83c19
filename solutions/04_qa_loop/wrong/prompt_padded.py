"""Buries the subtask in general advice."""

BREAKS = {"generate_subtask_prompt": 3}
REPLACE = {
    'f"Goal: {subtask.goal}"': (
        'f"Goal: {subtask.goal}" + " Write clean code, and think step by step." * 40'
    ),
}
