"""Shows the model its own failed call."""

BREAKS = {"agent_loop": 3}
REPLACE = {
    "            counters.backoffs += 1\n": (
        "            counters.backoffs += 1\n"
        '            context.append(text_message("assistant", str(outcome)))\n'
    ),
}
