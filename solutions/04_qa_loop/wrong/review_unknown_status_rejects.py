"""Takes any other status for a rejection."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    '{"status": "rejected", "issues": [first': '{"issues": [first',
}
