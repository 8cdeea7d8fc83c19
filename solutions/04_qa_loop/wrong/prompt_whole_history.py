"""Hands over the whole history."""

BREAKS = {"generate_subtask_prompt": 3}
REPLACE = {
    'f"Goal: {subtask.goal}"': 'f"Goal: {subtask.goal}" + section("History", memory.history)',
}
