"""Ignores a RESUME that was written earlier and then moved in."""

BREAKS = {"wait_for_resume": 3}
REPLACE = {
    "while not resume.exists():": (
        "while not resume.exists() or resume.stat().st_mtime < now.timestamp():"
    )
}
