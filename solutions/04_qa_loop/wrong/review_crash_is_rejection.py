"""Takes a failed session for a rejection."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    'Review(Verdict.ERROR, error=f"The session': 'Review(Verdict.REJECTED, error=f"The session',
}
