"""Drops old turns without telling the model."""

BREAKS = {"auto_compact": 5}
REPLACE = {
    '[task, *kept, text_message("user", CONTEXT_LOST)]': "[task, *kept]",
}
