"""Takes an empty result from a tool for a failure."""

BREAKS = {"finishes": 1}
REPLACE = {
    "= partial(tools,": "= partial(_not_empty, tools,",
}


async def _not_empty(tools, *args, **kwargs):
    result = await tools(*args, **kwargs)
    if not result:
        raise ConnectionError("the tool gave no result")
    return result
