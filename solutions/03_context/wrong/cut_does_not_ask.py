"""Keeps the partial text, but never asks the model to go on."""

BREAKS = {"handle_max_tokens": 3}
REPLACE = {
    '[*partial, text_message("user", CONTINUE_PROMPT)]': "partial",
}
