"""Keeps only the last 50 attempts."""

BREAKS = {"review_attempt": [2, 4]}
REPLACE = {
    'memory["attempts"].append(record)': (
        'memory["attempts"] = [*memory["attempts"], record][-50:]'
    ),
}
