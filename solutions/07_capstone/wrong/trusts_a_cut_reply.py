"""Takes any reply that raised nothing for a whole one."""

BREAKS = {"whole_replies_only": 1}
REPLACE = {"if reply.stop_reason is None:": "if False:"}
