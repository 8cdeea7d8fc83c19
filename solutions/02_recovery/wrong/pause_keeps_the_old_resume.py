"""Tells an old RESUME by its content, and leaves it there."""

BREAKS = {"wait_for_resume": 2}
REPLACE = {
    "resume.unlink(missing_ok=True)": "old = resume.exists() and resume.read_bytes()",
    "while not resume.exists():": "while not resume.exists() or resume.read_bytes() == old:",
}
