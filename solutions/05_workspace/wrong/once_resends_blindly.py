"""Sends again after a lost reply, whatever the effect."""

BREAKS = {"run_once": 3}
REPLACE = {
    ("(sends == MAX_SENDS or not effect.idempotent)"): "sends == MAX_SENDS",
}
