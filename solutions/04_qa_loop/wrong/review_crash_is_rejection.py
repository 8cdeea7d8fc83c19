"""Takes a failed session for a rejection."""

BREAKS = "run_qa_reviewer"
REPLACE = {
    'Review(Verdict.ERROR, error=f"The session': 'Review(Verdict.REJECTED, error=f"The session',
}
