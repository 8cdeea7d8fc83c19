"""Awaits each subtask before it starts the next."""

BREAKS = {"run_pipeline": 5}
REPLACE = {
    "await asyncio.gather(*map(run, stage))": "[await run(subtask) for subtask in stage]",
}
