"""Puts a sentence in front of every note."""

BREAKS = {"generate_subtask_prompt": 3}
REPLACE = {
    "notes = [note.text for": (
        'label = "An earlier session found this out, so keep it in mind as you work: "\n'
        "    notes = [label + note.text for"
    ),
}
