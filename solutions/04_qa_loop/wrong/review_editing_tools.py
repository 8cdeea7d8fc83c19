"""Gives the reviewer the tools to edit what it reviews."""

BREAKS = {"run_qa_reviewer": 2}
REPLACE = {
    "project, REVIEWER_TOOLS)": "project, EDITING_TOOLS)",
}
