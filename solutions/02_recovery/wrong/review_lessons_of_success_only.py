"""Forgets what a failure taught."""

BREAKS = {"review_attempt": 2}
REPLACE = {
    "extend(attempt.lessons)": "extend(attempt.lessons if outcome is Outcome.COMPLETED else [])"
}
