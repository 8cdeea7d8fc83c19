"""Takes an empty receipt for none."""

BREAKS = {"run_once": 1}
REPLACE = {
    ("(receipt := await effect.lookup(key)) is not None"): "receipt := await effect.lookup(key)",
}
