"""Calls detect_recurring_issues, whatever it was passed."""

BREAKS = {"run_qa_loop": 3}
REPLACE = {
    "detect(last.issues, history)": "detect_recurring_issues(last.issues, history)",
}
