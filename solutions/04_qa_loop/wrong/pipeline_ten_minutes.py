"""Gives each coder ten minutes."""

BREAKS = {"run_pipeline": 1}
REPLACE = {
    "return await ask(client, prompt)": "return await asyncio.wait_for(ask(client, prompt), 600)"
}
