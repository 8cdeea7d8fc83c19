"""Leaves last round's report in place, and reads it as this round's."""

BREAKS = {"run_qa_reviewer": 1}
REPLACE = {
    "    report.unlink(missing_ok=True)\n": "",
}
