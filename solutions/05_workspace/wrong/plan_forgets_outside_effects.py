"""Looks only at git, and so retries a publish."""

BREAKS = {"plan_recovery": 4}
REPLACE = {
    ("after.head != before.head or failure.outside_effect"): "after.head != before.head",
}
