"""Gives two identical calls in one reply the same key."""

BREAKS = {"each_effect_once": 2}
REPLACE = {"idempotency_key=call.id": 'idempotency_key=f"{_}{call.name}{call.arguments}"'}
