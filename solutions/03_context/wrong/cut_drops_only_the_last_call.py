"""Drops the last call, and leaves an earlier one without a result."""

BREAKS = {"handle_max_tokens": 4}
REPLACE = {
    '[text_message("assistant", reply.text)] if reply.text else []': "without_last_call(reply)",
}


def without_last_call(reply):
    kept = [block for block in reply.content if block not in reply.tool_calls[-1:]]
    return [{"role": "assistant", "content": kept}] if kept else []
