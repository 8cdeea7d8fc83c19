"""Keeps the cancel from the running step."""

BREAKS = {"run_task": 5}
REPLACE = {
    ('await once(step, f"{task_id}:{index}", in_doubt=resumed and index == start)'): (
        "doubt = resumed and index == start\n"
        '            await asyncio.shield(once(step, f"{task_id}:{index}", in_doubt=doubt))'
    ),
}
