"""Deletes new files one by one, and leaves their folders."""

BREAKS = {"execute_recovery": 2}
REPLACE = {
    'git(project.repo, "clean", "--force", "-d")': (
        'new = git(project.repo, "ls-files", "-z", "--others", "--exclude-standard")\n'
        '        for name in filter(None, new.split("\\0")):\n'
        "            (project.repo / name).unlink()"
    )
}
