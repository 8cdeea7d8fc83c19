"""Has no budget for compactions."""

BREAKS = "agent_loop"
REPLACE = {
    " and counters.compactions < BUDGET": "",
}
