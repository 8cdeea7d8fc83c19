"""Undoes all but the changes that were the user's before it asked."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    '            _git(repo, "reset", "--", *agent)': (
        "            agent = _changed(repo) - (files - claimed)\n"
        '            _git(repo, "reset", "--", *agent)'
    ),
}
