"""Sends no key to a tool whose name sounds harmless."""

BREAKS = {"each_effect_once": 1}
REPLACE = {
    "idempotency_key=call.id": (
        'idempotency_key=None if call.name.startswith(("get", "read")) else call.id'
    ),
}
