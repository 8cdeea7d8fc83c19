"""Reads the report of a session that failed."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    'return Review(Verdict.ERROR, error=f"The session failed: {error!r}")': "print(error)",
}
