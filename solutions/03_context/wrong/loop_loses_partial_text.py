"""Returns only the last part of a continued answer."""

BREAKS = {"agent_loop": 4}
REPLACE = {
    "answer += outcome.text": "answer = outcome.text",
}
