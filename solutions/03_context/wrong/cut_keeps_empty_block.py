"""Keeps each text block, even an empty one."""

BREAKS = {"handle_max_tokens": 4}
REPLACE = {
    '[text_message("assistant", reply.text)] if reply.text else []': "text_blocks(reply)",
}


def text_blocks(reply):
    kept = [block for block in reply.content if block["type"] == "text"]
    return [{"role": "assistant", "content": kept}] if kept else []
