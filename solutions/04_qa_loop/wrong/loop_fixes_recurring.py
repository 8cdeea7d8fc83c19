"""Lets the fixer try a recurring issue once more."""

BREAKS = {"run_qa_loop": 3}
REPLACE = {
    "            return QAResult(Outcome.NEEDS": (
        "            await fix(recurring, project, create_client)\n"
        "            return QAResult(Outcome.NEEDS"
    ),
}
