"""Unstages with `git rm --cached`, which refuses a file that was edited after being staged."""

BREAKS = {"guard_workspace": 5}
REPLACE = {'_git(repo, "reset", "--", *agent)': "unstage(repo, agent)"}


def unstage(repo, names):
    if new := names - set(_git(repo, "ls-tree", "-rz", "--name-only", "HEAD")):
        _git(repo, "rm", "--cached", "--ignore-unmatch", "--", *new)
    _git(repo, "reset", "--", *names)
