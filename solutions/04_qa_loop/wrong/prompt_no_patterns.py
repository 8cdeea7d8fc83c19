"""Leaves out the patterns to follow."""

BREAKS = {"generate_subtask_prompt": 1}
REPLACE = {
    '+ section("Patterns to follow", subtask.patterns)': "",
}
