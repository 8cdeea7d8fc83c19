"""Asks the model to go on from text that it has thrown away."""

BREAKS = {"handle_max_tokens": 3}
REPLACE = {
    "[*partial, text_message": "[text_message",
}
