"""Tells the fixer only the first line of each detail."""

BREAKS = "run_qa_fixer"
REPLACE = {
    "{issue.detail}": "{issue.detail.splitlines()[0]}",
}
