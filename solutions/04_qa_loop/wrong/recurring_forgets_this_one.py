"""Does not count this review, and so waits for a fourth sighting."""

BREAKS = {"detect_recurring_issues": 2}
REPLACE = {
    "1 + sum(": "sum(",
}
