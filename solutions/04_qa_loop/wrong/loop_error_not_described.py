"""Does not tell the next reviewer about an error."""

BREAKS = "run_qa_loop"
REPLACE = {
    "        previous_error = last.error\n": "",
}
