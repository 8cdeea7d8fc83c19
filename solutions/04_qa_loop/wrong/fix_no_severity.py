"""Does not say how severe each issue is."""

BREAKS = {"run_qa_fixer": 2}
REPLACE = {
    "[{issue.severity}] ": "",
}
