"""Pairs the ids with the results in the order in which they finish."""

BREAKS = {"run_pipeline": 2}
REPLACE = {
    "await asyncio.gather(*map(run, stage))": "await by_finish(map(run, stage))",
}


async def by_finish(runs):
    return [await end for end in asyncio.as_completed([*map(asyncio.create_task, runs)])]
