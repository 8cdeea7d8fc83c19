"""Tells the fixer only the first five issues."""

BREAKS = "run_qa_fixer"
REPLACE = {
    '"\\n".join(lines)': '"\\n".join(lines[:5])',
}
