"""Takes three dots off the end of the partial text."""

BREAKS = {"handle_max_tokens": 3}
REPLACE = {
    'text_message("assistant", reply.text)': (
        'text_message("assistant", reply.text.removesuffix("..."))'
    ),
}
