"""Tells the fixer only the first line of each detail."""

BREAKS = {"run_qa_fixer": 2}
REPLACE = {
    "{issue.detail}": "{issue.detail.splitlines()[0]}",
}
