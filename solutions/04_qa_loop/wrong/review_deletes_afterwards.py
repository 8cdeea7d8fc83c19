"""Deletes the report after reading it, and so trusts one that it finds."""

BREAKS = "run_qa_reviewer"
REPLACE = {
    "    report.unlink(missing_ok=True)\n": "",
    "report.read_bytes()": "take(report)",
}


def take(path):
    data = path.read_bytes()
    path.unlink()
    return data
