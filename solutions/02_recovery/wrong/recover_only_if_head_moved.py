"""Leaves uncommitted work when there is no commit to undo."""

BREAKS = {"execute_recovery": 2}
REPLACE = {
    'git(project.repo, "reset", "--hard", memory["last_good_commit"])': (
        'if git(project.repo, "rev-parse", "HEAD") != memory["last_good_commit"]:\n'
        '            git(project.repo, "reset", "--hard", memory["last_good_commit"])'
    )
}
