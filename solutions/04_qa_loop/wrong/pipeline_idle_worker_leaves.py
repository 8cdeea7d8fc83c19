"""Has `limit` workers, each of which leaves when it finds nothing that it can start."""

BREAKS = {"run_pipeline": 5}
REPLACE = {"await asyncio.gather(*map(run, stage))": "await by_workers(run, stage, limit)"}


async def by_workers(run, stage, limit):
    waiting, busy, ends = list(stage), set(), {}

    async def worker():
        while subtask := next((s for s in waiting if busy.isdisjoint(s.files)), None):
            waiting.remove(subtask)
            busy.update(subtask.files)
            ends[subtask.id] = await run(subtask)
            busy.difference_update(subtask.files)

    await asyncio.gather(*(worker() for _ in range(limit)))
    return [ends[subtask.id] for subtask in stage]
