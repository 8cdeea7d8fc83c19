"""Adds words of its own to the prompt from make_prompt."""

BREAKS = {"run_pipeline": 1}
REPLACE = {
    "prompt = make_prompt(subtask, memory)": (
        'prompt = make_prompt(subtask, memory) + " Be quick."'
    ),
}
