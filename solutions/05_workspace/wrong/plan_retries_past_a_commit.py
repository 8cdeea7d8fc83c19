"""Retries past a commit, because `git status` is clean."""

BREAKS = {"plan_recovery": 4}
REPLACE = {
    ("after.head != before.head or failure.outside_effect"): "failure.outside_effect",
}
