"""Adds the review to the history before `detect` does."""

BREAKS = "run_qa_loop"
REPLACE = {
    "        if rejected and (recurring": (
        "        history.append(last.issues)\n        if rejected and (recurring"
    ),
}
