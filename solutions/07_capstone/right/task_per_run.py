"""Runs the conversation in a task of its own, and reads the wait from every header it finds."""


def _asked_wait(error):
    waits = [0]
    for name, value in getattr(getattr(error, "response", None), "headers", {}).items():
        if name.lower().startswith("retry-after") and value.endswith("GMT"):
            with contextlib.suppress(ValueError):
                waits.append(parsedate_to_datetime(value).timestamp() - time.time())
        elif name.lower().startswith("retry-after") and value[:1].isdigit():
            waits.append(float(value) / (1000 if name.lower().endswith("ms") else 1))
    return max(waits)


async def run_agent(task, model, tools, log, limits):
    work = asyncio.create_task(_converse(task, model, tools, log, limits))
    try:
        await asyncio.wait([work], timeout=limits.max_seconds)
    finally:
        unfinished = work.cancel()
    if unfinished:
        return Outcome(done=False, reason="Out of time.")
    if work.exception():
        return Outcome(done=False, reason=str(work.exception()))
    return Outcome(done=True, text=work.result())
