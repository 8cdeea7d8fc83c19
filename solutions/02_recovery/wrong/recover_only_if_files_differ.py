"""Leaves the branch where it is if the files are the same."""

BREAKS = {"execute_recovery": 2}
REPLACE = {
    'git(project.repo, "reset", "--hard", memory["last_good_commit"])': (
        'if git(project.repo, "diff", memory["last_good_commit"]):\n'
        '            git(project.repo, "reset", "--hard", memory["last_good_commit"])'
    )
}
