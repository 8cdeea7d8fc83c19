"""Keeps only the first block of the reply's text."""

BREAKS = {"handle_max_tokens": 3}
REPLACE = {
    '"assistant", reply.text)': '"assistant", reply.content[0].get("text", "..."))',
}
