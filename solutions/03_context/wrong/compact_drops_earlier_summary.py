"""Leaves its own earlier summary out of the prompt."""

BREAKS = {"auto_compact": 1}
REPLACE = {
    '    request = f"Summ': (
        '    history = [each for each in history if "Summary of your work" not in str(each)]\n'
        '    request = f"Summ'
    ),
}
