"""Records a cancel, and then returns as if all were well."""

BREAKS = {"run_task": 4}
REPLACE = {
    ('save(index, f"{step.name} stopped: {type(error).__name__}", plan(error))\n'): (
        'checkpoint = save(index, f"{step.name} stopped: {type(error).__name__}", plan(error))\n'
        "            if isinstance(error, asyncio.CancelledError):\n"
        "                return checkpoint\n"
    ),
}
