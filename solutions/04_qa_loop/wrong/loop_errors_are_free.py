"""Does not count an error among the reviews."""

BREAKS = {"run_qa_loop": 4}
REPLACE = {
    "reviews += 1": "reviews += last.verdict is not Verdict.ERROR",
}
