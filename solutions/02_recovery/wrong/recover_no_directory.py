"""Runs `git reset --hard` wherever the process happens to be."""

BREAKS = {"execute_recovery": 2}
REPLACE = {
    'git(project.repo, "reset", "--hard", memory["last_good_commit"])': (
        'subprocess.run(["git", "reset", "--hard"], capture_output=True)'
    )
}
