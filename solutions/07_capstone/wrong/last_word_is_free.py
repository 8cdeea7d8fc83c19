"""Asks once more when the last turn had several tool calls."""

BREAKS = {"stays_within_budget": 2}
REPLACE = {
    '    raise _GiveUp(f"The model had': (
        "    if limits.max_turns and len(reply.tool_calls) > 1:\n"
        "        await _persist(partial(_whole_reply, model, messages), log, limits)\n"
        '    raise _GiveUp(f"The model had'
    ),
}
