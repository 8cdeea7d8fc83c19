"""Closes a code block that the cut left open."""

BREAKS = {"handle_max_tokens": 3}
REPLACE = {
    'text_message("assistant", reply.text)': (
        'text_message("assistant", reply.text + "```" * (reply.text.count("```") % 2))'
    ),
}
