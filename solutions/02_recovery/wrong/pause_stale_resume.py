"""Takes an earlier pause's RESUME for an answer."""

BREAKS = "wait_for_resume"
REPLACE = {"resume.unlink(missing_ok=True)": "pass"}
