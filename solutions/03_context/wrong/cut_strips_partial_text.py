"""Strips the partial text, so that the two parts do not join up."""

BREAKS = {"handle_max_tokens": 3}
REPLACE = {
    '"assistant", reply.text)': '"assistant", reply.text.strip())',
}
