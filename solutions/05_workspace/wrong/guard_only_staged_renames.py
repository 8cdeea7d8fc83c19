"""Looks for a rename only in the first status letter."""

BREAKS = {"guard_workspace": 1}


def _changed(repo):
    entries, files = iter(_git(repo, "status", "-z", "--untracked-files=all")), set()
    for entry in entries:
        files.add(entry[3:])
        if entry[0] == "R":
            files.add(next(entries))
    return files
