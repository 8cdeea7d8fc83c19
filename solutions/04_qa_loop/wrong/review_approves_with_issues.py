"""Believes the status, whatever the issues say."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    'case {"status": "approved", "issues": []}': 'case {"status": "approved"}',
}
