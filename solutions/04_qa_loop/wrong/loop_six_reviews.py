"""Allows five fixes, and so six reviews."""

BREAKS = "run_qa_loop"
REPLACE = {
    "reviews == MAX_REVIEWS": "reviews > MAX_REVIEWS",
}
