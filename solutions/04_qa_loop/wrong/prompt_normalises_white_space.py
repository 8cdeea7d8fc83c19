"""Puts each pattern on one line."""

BREAKS = {"generate_subtask_prompt": 1}
REPLACE = {
    '"Patterns to follow", subtask.patterns': (
        '"Patterns to follow", [" ".join(each.split()) for each in subtask.patterns]'
    ),
}
