"""Spends each budget once in the whole run."""

BREAKS = {"agent_loop": 2}
REPLACE = {
    '                counters, answer = Counters(), ""': '                answer = ""',
}
