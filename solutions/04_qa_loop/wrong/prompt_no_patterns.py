"""Leaves out the patterns to follow."""

BREAKS = "generate_subtask_prompt"
REPLACE = {
    '+ section("Patterns to follow", subtask.patterns)': "",
}
