"""Gives up when the model asks for the same thing a fourth time."""

BREAKS = {"finishes": 3}
REPLACE = {
    (
        "        messages.append(assistant_message(reply))\n"
        "        for call in reply.tool_calls:\n"
        "            run_tool"
    ): (
        "        messages.append(assistant_message(reply))\n"
        '        asked = [(c.name, c.arguments) for m in messages for c in m.get("tool_calls"'
        ", ())]\n"
        "        if asked.count(asked[-1]) > 3:\n"
        '            raise _GiveUp("The model is going round in circles.")\n'
        "        for call in reply.tool_calls:\n"
        "            run_tool"
    ),
}
