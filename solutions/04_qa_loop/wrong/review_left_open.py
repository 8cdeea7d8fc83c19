"""Closes the client only when the session ends well."""

BREAKS = "run_qa_reviewer"
REPLACE = {
    (
        'async with create_client("qa_reviewer", project, REVIEWER_TOOLS) as client:\n'
        "            await ask(client, prompt)"
    ): (
        'client = create_client("qa_reviewer", project, REVIEWER_TOOLS)\n'
        "        await client.connect()\n"
        "        await ask(client, prompt)\n"
        "        await client.disconnect()"
    ),
}
