"""Does not check that an issue's title is text."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    "str(title)": "title",
}
