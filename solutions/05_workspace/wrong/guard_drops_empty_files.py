"""Takes a file that is empty in HEAD for one that HEAD lacks."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    '                _git(repo, "restore", "--", *tracked)': (
        '                _git(repo, "restore", "--", *tracked)\n'
        "                for name in tracked:\n"
        "                    if not (repo / name).stat().st_size:\n"
        "                        (repo / name).unlink()"
    ),
}
