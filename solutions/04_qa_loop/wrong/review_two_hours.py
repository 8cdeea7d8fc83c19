"""Gives the reviewer two hours."""

BREAKS = {"run_qa_reviewer": 2}
REPLACE = {
    "REVIEWER_TOOLS) as client:\n            await ask(client, prompt)": (
        "REVIEWER_TOOLS) as client:\n            await asyncio.wait_for(ask(client, prompt), 7200)"
    ),
}
