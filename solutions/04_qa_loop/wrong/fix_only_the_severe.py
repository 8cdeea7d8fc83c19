"""Leaves out the issues of low severity."""

BREAKS = {"run_qa_fixer": 2}
REPLACE = {
    '{issue.detail}" for issue in issues]': (
        '{issue.detail}" for issue in issues if issue.severity != "low"]'
    ),
}
