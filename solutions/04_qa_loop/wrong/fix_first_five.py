"""Tells the fixer only the first five issues."""

BREAKS = {"run_qa_fixer": 2}
REPLACE = {
    '"\\n".join(lines)': '"\\n".join(lines[:5])',
}
