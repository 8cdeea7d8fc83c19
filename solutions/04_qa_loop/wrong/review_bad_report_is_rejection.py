"""Takes a missing or malformed report for a rejection."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    'Review(Verdict.ERROR, error=f"{REPORT}': 'Review(Verdict.REJECTED, error=f"{REPORT}',
}
