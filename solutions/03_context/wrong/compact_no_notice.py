"""Drops old turns without telling the model."""

BREAKS = "auto_compact"
REPLACE = {
    '[task, *kept, text_message("user", CONTEXT_LOST)]': "[task, *kept]",
}
