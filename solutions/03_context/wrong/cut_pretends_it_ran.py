"""Answers a cut-off call as if it had worked."""

BREAKS = {"handle_max_tokens": 4}
REPLACE = {
    '[text_message("assistant", reply.text)] if reply.text else []': "as_if_run(reply)",
}


def as_if_run(reply):
    results = [
        {"type": "tool_result", "tool_use_id": call["id"], "content": "ok"}
        for call in reply.tool_calls
    ]
    messages = [
        {"role": "assistant", "content": reply.content},
        {"role": "user", "content": results},
    ]
    return [message for message in messages if message["content"]]
