"""Takes an approval at the last review for too late."""

BREAKS = {"run_qa_loop": 1}
REPLACE = {
    "if last.verdict is Verdict.APPROVED:": (
        "if last.verdict is Verdict.APPROVED and reviews < MAX_REVIEWS:"
    ),
}
