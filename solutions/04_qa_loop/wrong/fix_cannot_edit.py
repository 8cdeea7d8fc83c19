"""Gives the fixer the reviewer's tools."""

BREAKS = {"run_qa_fixer": 1}
REPLACE = {
    'create_client("qa_fixer", project, EDITING_TOOLS)': (
        'create_client("qa_fixer", project, REVIEWER_TOOLS)'
    ),
}
