"""Takes a second, identical request for a retry of the first."""

BREAKS = {"each_effect_once": 2}
REPLACE = {"idempotency_key=call.id": 'idempotency_key=f"{call.name}{call.arguments}"'}
