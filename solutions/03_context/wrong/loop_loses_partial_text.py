"""Returns only the last part of a continued answer."""

BREAKS = "agent_loop"
REPLACE = {
    "answer += outcome.text": "answer = outcome.text",
}
