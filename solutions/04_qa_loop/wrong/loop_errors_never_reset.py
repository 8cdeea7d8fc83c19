"""Counts all errors, not those in a row."""

BREAKS = {"run_qa_loop": 2}
REPLACE = {
    "if last.verdict is Verdict.ERROR else 0": "if last.verdict is Verdict.ERROR else errors",
}
