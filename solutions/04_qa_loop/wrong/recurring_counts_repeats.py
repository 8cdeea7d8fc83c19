"""Counts an issue as often as a review lists it."""

BREAKS = {"detect_recurring_issues": 2}
REPLACE = {
    "[{words(issue) for issue in review} for": "[[words(issue) for issue in review] for",
    "words(issue) in review for": "review.count(words(issue)) for",
}
