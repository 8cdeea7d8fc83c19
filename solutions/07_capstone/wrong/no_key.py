"""Retries a tool with no idempotency key."""

BREAKS = "each_effect_once"
REPLACE = {", idempotency_key=call.id": ""}
