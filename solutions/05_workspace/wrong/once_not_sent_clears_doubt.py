"""Takes a later NotSent as proof that nothing happened."""

BREAKS = "run_once"
REPLACE = {
    ("pass  # this says nothing of earlier sends, so any doubt stays"): "in_doubt = False",
}
