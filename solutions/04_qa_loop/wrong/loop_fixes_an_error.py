"""Sends the fixer in after an error."""

BREAKS = "run_qa_loop"
REPLACE = {
    "if rejected and not await": "if not await",
}
