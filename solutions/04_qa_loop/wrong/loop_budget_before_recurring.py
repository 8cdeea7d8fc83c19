"""Misses a recurring issue at the last review."""

BREAKS = {"run_qa_loop": 3}
REPLACE = {
    "if rejected and (recurring": "if reviews < MAX_REVIEWS and rejected and (recurring",
}
