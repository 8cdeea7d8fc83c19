"""Takes any reply that raised nothing for a whole one."""

BREAKS = "whole_replies_only"
REPLACE = {"if reply.stop_reason is None:": "if False:"}
