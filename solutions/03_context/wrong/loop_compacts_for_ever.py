"""Has no budget for compactions."""

BREAKS = {"agent_loop": 1}
REPLACE = {
    " and counters.compactions < BUDGET": "",
}
