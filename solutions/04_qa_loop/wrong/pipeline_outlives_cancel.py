"""Leaves its sessions running after a cancel."""

BREAKS = {"run_pipeline": 6}
REPLACE = {
    "await asyncio.gather(*map(run, stage))": (
        "await asyncio.shield(asyncio.gather(*map(run, stage)))"
    ),
}
