"""Takes a place first, and keeps it while waiting for a file."""

BREAKS = {"run_pipeline": 5}
REPLACE = {
    "async with places, ": "async with ",
    "async with AsyncExitStack()": "async with places, AsyncExitStack()",
}
