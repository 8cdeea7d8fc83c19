"""Takes payment.py for a match of test_payment.py."""

BREAKS = {"generate_subtask_prompt": 2}
REPLACE = {
    "files & set(note.files)": "any(name in str(note.files) for name in files)",
}
