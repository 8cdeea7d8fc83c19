"""Takes a later NotSent as proof that nothing happened."""

BREAKS = {"run_once": [2, 5]}
REPLACE = {
    ("pass  # this says nothing of earlier sends, so any doubt stays"): "in_doubt = False",
}
