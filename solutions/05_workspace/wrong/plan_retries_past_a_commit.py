"""Retries past a commit, because `git status` is clean."""

BREAKS = "plan_recovery"
REPLACE = {
    ("after.head != before.head or failure.outside_effect"): "failure.outside_effect",
}
