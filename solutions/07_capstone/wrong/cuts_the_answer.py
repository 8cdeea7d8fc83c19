"""Returns only the start of a long reply."""

BREAKS = "finishes"
REPLACE = {"return reply.text": "return reply.text[:2000]"}
