"""Runs a batch at a time, so that the slowest holds up the rest."""

BREAKS = {"run_pipeline": 5}
REPLACE = {
    "await asyncio.gather(*map(run, stage))": "await in_batches(run, stage, limit)",
}


async def in_batches(run, stage, limit):
    ends = []
    for start in range(0, len(stage), limit):
        ends += await asyncio.gather(*map(run, stage[start : start + limit]))
    return ends
