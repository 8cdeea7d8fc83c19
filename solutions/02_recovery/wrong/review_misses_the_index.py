"""Compares only the work files with HEAD, and misses an edit that is only staged."""

BREAKS = {"review_attempt": 1}
REPLACE = {
    'uncommitted = git(project.repo, "status", "--porcelain")': (
        'uncommitted = git(project.repo, "diff", "HEAD")\n'
        '    uncommitted += git(project.repo, "ls-files", "--others", '
        '"--exclude-standard")'
    )
}
