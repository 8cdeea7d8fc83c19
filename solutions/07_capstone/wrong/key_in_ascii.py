"""Drops all but ASCII from the key."""

BREAKS = {"each_effect_once": 2}
REPLACE = {
    "idempotency_key=call.id": 'idempotency_key=call.id.encode("ascii", "ignore").decode()',
}
