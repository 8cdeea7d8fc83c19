"""Puts the text of earlier tool rounds in the answer."""

BREAKS = {"agent_loop": 4}
REPLACE = {
    '                counters, answer = Counters(), ""': "                counters = Counters()",
}
