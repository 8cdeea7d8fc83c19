"""Retries a tool with no idempotency key."""

BREAKS = {"each_effect_once": 1}
REPLACE = {", idempotency_key=call.id": ""}
