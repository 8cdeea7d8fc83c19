"""Does not say how severe each issue is."""

BREAKS = "run_qa_fixer"
REPLACE = {
    "[{issue.severity}] ": "",
}
