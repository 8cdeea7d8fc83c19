"""Sends the prompt, and never reads the response."""

BREAKS = {"run_qa_reviewer": 2}
REPLACE = {
    (
        'async with create_client("qa_reviewer", project, REVIEWER_TOOLS) as client:\n'
        "            await ask(client, prompt)"
    ): (
        'async with create_client("qa_reviewer", project, REVIEWER_TOOLS) as client:\n'
        "            await client.query(prompt)"
    ),
}
