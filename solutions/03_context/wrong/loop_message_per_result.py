"""Puts each tool result in a message of its own."""

BREAKS = "agent_loop"
REPLACE = {
    'context.append({"role": "user", "content": results})': (
        'context += [{"role": "user", "content": [block]} for block in results]'
    ),
}
