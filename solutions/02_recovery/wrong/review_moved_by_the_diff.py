"""Judges by the diff whether HEAD moved, and so misses a commit and its revert."""

BREAKS = {"review_attempt": 1}
REPLACE = {
    "head != attempt.commit_before": ('git(project.repo, "diff", attempt.commit_before, head)'),
}
