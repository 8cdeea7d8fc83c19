"""Goes on after a fix that failed."""

BREAKS = {"run_qa_loop": 6}
REPLACE = {
    "return QAResult(Outcome.FIX_FAILED, reviews, last.issues)": "continue",
}
