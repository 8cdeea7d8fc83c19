"""Puts a sentence after every file."""

BREAKS = {"generate_subtask_prompt": 3}
REPLACE = {
    'section("Files to change", subtask.files)': (
        'section("Files", [f"{name} (read all of this file first, and change no more of '
        'it than you must)" for name in subtask.files])'
    ),
}
