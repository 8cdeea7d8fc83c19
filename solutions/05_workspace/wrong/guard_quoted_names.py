"""Reads git's lines, in which names with spaces or Chinese are quoted."""

BREAKS = {"guard_workspace": 1}


def _changed(repo):
    done = subprocess.run(
        ["git", "status", "--porcelain", "-uall", "--no-renames"],
        cwd=repo,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise GitError(done.stderr)
    return {line[3:] for line in done.stdout.splitlines()}
