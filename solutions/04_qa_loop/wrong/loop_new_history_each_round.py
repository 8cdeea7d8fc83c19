"""Gives `detect` an empty history every time."""

BREAKS = "run_qa_loop"
REPLACE = {
    "detect(last.issues, history)": "detect(last.issues, [])",
}
