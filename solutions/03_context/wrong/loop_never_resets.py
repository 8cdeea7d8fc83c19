"""Spends each budget once in the whole run."""

BREAKS = "agent_loop"
REPLACE = {
    '                counters, answer = Counters(), ""': '                answer = ""',
}
