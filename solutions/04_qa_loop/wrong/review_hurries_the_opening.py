"""Gives the client a minute to open."""

BREAKS = {"run_qa_reviewer": 2}
REPLACE = {
    'async with create_client("qa_reviewer", project, REVIEWER_TOOLS) as client:': (
        "async with AsyncExitStack() as stack:\n"
        '            opening = stack.enter_async_context(create_client("qa_reviewer", '
        "project, REVIEWER_TOOLS))\n"
        "            client = await asyncio.wait_for(opening, 60)"
    ),
}
