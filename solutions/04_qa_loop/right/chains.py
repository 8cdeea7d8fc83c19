"""Sends the issues as JSON, and runs each chain of linked subtasks as one job."""


async def run_qa_fixer(issues, project, create_client):
    async def session():
        async with create_client("qa_fixer", project, EDITING_TOOLS) as client:
            await ask(client, json.dumps([vars(issue) for issue in issues], indent=2))

    (end,) = await asyncio.gather(session(), return_exceptions=True)
    return end is None


async def run_pipeline(stages, memory, project, create_client, limit=3, *, make_prompt=None):
    make_prompt, results = make_prompt or generate_subtask_prompt, {}

    async def worker(chains):
        while chains:
            for subtask in chains.pop():
                try:
                    async with create_client("coder", project, EDITING_TOOLS) as client:
                        results[subtask.id] = await ask(client, make_prompt(subtask, memory))
                except Exception as error:
                    results[subtask.id] = error

    for stage in stages:
        chains = []
        for subtask in stage:
            linked = [c for c in chains if any(set(s.files) & set(subtask.files) for s in c)]
            chains = [c for c in chains if c not in linked] + [sum(linked, [subtask])]
        await asyncio.gather(*(worker(chains) for _ in range(limit)))
        if any(isinstance(end, Exception) for end in results.values()):
            break
    return results
