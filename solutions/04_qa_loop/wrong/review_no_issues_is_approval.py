"""Approves whenever the list of issues is empty."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    'case {"status": "approved", "issues": []}': 'case {"issues": []}',
}
