"""Hands over the last session, for context."""

BREAKS = {"generate_subtask_prompt": 3}
REPLACE = {
    'f"Goal: {subtask.goal}"': (
        'f"Goal: {subtask.goal}" + section("Last session", memory.history[-1:])'
    ),
}
