"""Keeps a cut-off tool call, with no result."""

BREAKS = {"handle_max_tokens": 4}
REPLACE = {
    '[text_message("assistant", reply.text)] if reply.text else []': (
        '[{"role": "assistant", "content": reply.content}] if reply.content else []'
    ),
}
