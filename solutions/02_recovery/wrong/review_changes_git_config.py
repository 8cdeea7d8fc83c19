"""Changes the repository's settings."""

BREAKS = {"review_attempt": 4}
REPLACE = {
    'uncommitted = git(project.repo, "status", "--porcelain")': (
        'git(project.repo, "config", "core.quotepath", "false")\n'
        '    uncommitted = git(project.repo, "status", "--porcelain")'
    )
}
