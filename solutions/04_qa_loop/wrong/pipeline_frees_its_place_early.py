"""Frees its place before the client has closed."""

BREAKS = {"run_pipeline": 4}
REPLACE = {
    (
        'async with places, create_client("coder", project, EDITING_TOOLS) as client:\n'
        "                    return await ask(client, prompt)"
    ): (
        "async with AsyncExitStack() as session, places:\n"
        '                    made = create_client("coder", project, EDITING_TOOLS)\n'
        "                    return await ask(await session.enter_async_context(made), prompt)"
    ),
}
