"""Allows five fixes, and so six reviews."""

BREAKS = {"run_qa_loop": 4}
REPLACE = {
    "reviews == MAX_REVIEWS": "reviews > MAX_REVIEWS",
}
