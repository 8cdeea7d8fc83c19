"""Goes on describing an error after a review that worked."""

BREAKS = "run_qa_loop"
REPLACE = {
    "previous_error = last.error": "previous_error = last.error or previous_error",
}
