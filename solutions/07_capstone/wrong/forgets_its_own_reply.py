"""Sends the tools' results without the reply that asked for them."""

BREAKS = {"finishes": 1}
REPLACE = {"reply.text\n        messages.append(assistant_message(reply))": "reply.text"}
