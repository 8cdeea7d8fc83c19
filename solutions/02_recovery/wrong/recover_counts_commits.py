"""Goes back by a number of commits, which fails after an amend."""

BREAKS = {"execute_recovery": 2}
REPLACE = {
    'git(project.repo, "reset", "--hard", memory["last_good_commit"])': (
        'count = git(project.repo, "rev-list", "--count", '
        "f\"{memory['last_good_commit']}..\")\n"
        '        git(project.repo, "reset", "--hard", f"HEAD~{count}")'
    )
}
