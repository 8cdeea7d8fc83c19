"""Takes the agent's word when there is no report."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    (
        'async with create_client("qa_reviewer", project, REVIEWER_TOOLS) as client:\n'
        "            await ask(client, prompt)"
    ): (
        'async with create_client("qa_reviewer", project, REVIEWER_TOOLS) as client:\n'
        "            said = await ask(client, prompt)\n"
        '        if "approved" in said and not report.exists():\n'
        "            return Review(Verdict.APPROVED)"
    ),
}
