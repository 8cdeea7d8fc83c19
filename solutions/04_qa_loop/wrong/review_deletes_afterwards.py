"""Deletes the report after reading it, and so trusts one that it finds."""

BREAKS = {"run_qa_reviewer": 1}
REPLACE = {
    "    report.unlink(missing_ok=True)\n": "",
    'report.read_text(encoding="utf-8")': "take(report)",
}


def take(path):
    data = path.read_bytes()
    path.unlink()
    return data
