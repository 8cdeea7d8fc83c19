"""Makes a new key for each attempt."""

BREAKS = {"run_once": 1}
REPLACE = {
    "effect.send(key)": ('effect.send(f"{key}-{sends}" if sends > 1 else key)'),
}
