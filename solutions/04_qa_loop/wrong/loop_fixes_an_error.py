"""Sends the fixer in after an error."""

BREAKS = {"run_qa_loop": 5}
REPLACE = {
    "if rejected and not await": "if not await",
}
