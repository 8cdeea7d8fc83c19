"""Strips the answer."""

BREAKS = {"agent_loop": 4}
REPLACE = {
    "RunResult(log, answer)": "RunResult(log, answer.strip())",
}
