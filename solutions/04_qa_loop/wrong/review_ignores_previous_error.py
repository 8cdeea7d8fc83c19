"""Does not tell the reviewer what went wrong last time."""

BREAKS = {"run_qa_reviewer": 2}
REPLACE = {
    "    if previous_error:": "    if False:",
}
