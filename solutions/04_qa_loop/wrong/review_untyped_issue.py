"""Does not check that an issue's title is text."""

BREAKS = "run_qa_reviewer"
REPLACE = {
    "str(title)": "title",
}
