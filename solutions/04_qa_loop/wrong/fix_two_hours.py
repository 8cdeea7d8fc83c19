"""Gives the fixer two hours."""

BREAKS = {"run_qa_fixer": 1}
REPLACE = {
    "EDITING_TOOLS) as client:\n            await ask(client, prompt)": (
        "EDITING_TOOLS) as client:\n            await asyncio.wait_for(ask(client, prompt), 7200)"
    ),
}
