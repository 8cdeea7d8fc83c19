"""Hands git the quoted names that it printed."""

BREAKS = {"execute_recovery": 2}
REPLACE = {
    'git(project.repo, "clean", "--force", "-d")': (
        'new = git(project.repo, "ls-files", "--others", "--directory", '
        '"--exclude-standard")\n'
        '        git(project.repo, "clean", "--force", "-d", "--", "none", '
        "*new.splitlines())"
    )
}
