"""Sends again after a lost reply, whatever the effect."""

BREAKS = "run_once"
REPLACE = {
    ("(sends == MAX_SENDS or not effect.idempotent)"): "sends == MAX_SENDS",
}
