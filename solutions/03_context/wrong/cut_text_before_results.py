"""Puts the request to go on before the results, in one message."""

BREAKS = {"handle_max_tokens": 4}
REPLACE = {
    '[*partial, text_message("user", CONTINUE_PROMPT)]': "with_results(reply)",
}


def with_results(reply):
    kept = [block for block in reply.content if block.get("text") != ""]
    request = text_message("user", CONTINUE_PROMPT)
    request["content"] += [
        {"type": "tool_result", "tool_use_id": call["id"], "content": "Cut off.", "is_error": True}
        for call in reply.tool_calls
    ]
    return [{"role": "assistant", "content": kept}, request] if kept else [request]
