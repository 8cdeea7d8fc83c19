"""Keeps only the first block of the reply's text."""

BREAKS = "handle_max_tokens"
REPLACE = {
    '"assistant", reply.text)': '"assistant", reply.content[0]["text"])',
}
