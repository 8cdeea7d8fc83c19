"""Makes a last fix that nobody reviews."""

BREAKS = {"run_qa_loop": 4}
REPLACE = {
    "        if reviews == MAX_REVIEWS:\n": (
        "        if reviews == MAX_REVIEWS:\n"
        "            if rejected:\n"
        "                await fix(last.issues, project, create_client)\n"
    ),
}
