"""Throws away the uncommitted work that it finds."""

BREAKS = "review_attempt"
REPLACE = {
    "    return outcome": (
        '    if uncommitted:\n        git(project.repo, "reset", "--hard")\n    return outcome'
    )
}
