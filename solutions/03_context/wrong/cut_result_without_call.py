"""Drops a cut-off call, and then answers it."""

BREAKS = {"handle_max_tokens": 4}
REPLACE = {
    "[*partial, text_message": "[*partial, *refusals(reply), text_message",
}


def refusals(reply):
    results = [
        {"type": "tool_result", "tool_use_id": call["id"], "content": "Cut off.", "is_error": True}
        for call in reply.tool_calls
    ]
    return [{"role": "user", "content": results}] if results else []
