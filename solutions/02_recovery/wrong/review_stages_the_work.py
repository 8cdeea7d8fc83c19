"""Stages everything, to see what has changed."""

BREAKS = {"review_attempt": 4}
REPLACE = {
    'git(project.repo, "status", "--porcelain")': (
        'git(project.repo, "add", "--all") + git(project.repo, "diff", "--cached")'
    ),
}
