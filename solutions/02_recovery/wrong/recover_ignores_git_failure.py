"""Goes on as if a failed rollback had worked."""

BREAKS = {"execute_recovery": 2}
REPLACE = {
    'git(project.repo, "reset", "--hard", memory["last_good_commit"])': (
        'subprocess.run(["git", "reset", "--hard", memory["last_good_commit"]], cwd=project.repo)'
    )
}
