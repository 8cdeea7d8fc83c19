"""Believes the status, whatever the issues say."""

BREAKS = "run_qa_reviewer"
REPLACE = {
    'case {"status": "approved", "issues": []}': 'case {"status": "approved"}',
}
