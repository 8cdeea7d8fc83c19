"""Has each waiting subtask look for a free place once a second."""


async def run_pipeline(stages, memory, project, create_client, limit=3, *, make_prompt=None):
    make_prompt, results, busy = make_prompt or generate_subtask_prompt, {}, {}

    async def run(subtask):
        while len(busy) >= limit or set(subtask.files) & set().union(*busy.values()):
            await asyncio.sleep(1)
        busy[subtask.id] = subtask.files
        try:
            async with create_client("coder", project, EDITING_TOOLS) as client:
                return await ask(client, make_prompt(subtask, memory))
        finally:
            del busy[subtask.id]

    for stage in stages:
        ends = await asyncio.gather(*map(run, stage), return_exceptions=True)
        results |= {subtask.id: end for subtask, end in zip(stage, ends)}
        if not all(isinstance(end, str) for end in ends):
            return results
    return results
