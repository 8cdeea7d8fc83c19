"""Gives a subtask as indented JSON, and lets a cancel wait until every client has closed."""

REPLACE = {"await asyncio.gather(*map(run, stage))": "await together(map(run, stage))"}


async def together(coroutines):
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(coroutine) for coroutine in coroutines]
    return [task.result() for task in tasks]


def generate_subtask_prompt(subtask, memory):
    notes = [vars(n) for n in memory.notes if not n.files or set(n.files) & set(subtask.files)]
    return json.dumps({**vars(subtask), "notes": notes}, indent=2)
