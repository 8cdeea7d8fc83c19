"""Keeps one history for every run."""

BREAKS = "run_qa_loop"
REPLACE = {
    "history: list[list[Issue]] = []": "history = HISTORY",
}


HISTORY = []
