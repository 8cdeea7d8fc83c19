"""Adds a whole reply to the context, in place of what `handle` returned."""

BREAKS = "agent_loop"
REPLACE = {
    "            context = context + added\n": (
        "            if path is Recovery.NORMAL:\n"
        '                added = [{"role": "assistant", "content": outcome.content}]\n'
        "            context = context + added\n"
    ),
}
