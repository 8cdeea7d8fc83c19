"""Returns only the start of a long reply."""

BREAKS = {"finishes": 2}
REPLACE = {"return reply.text": "return reply.text[:2000]"}
