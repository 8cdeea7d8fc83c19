"""Compares only the first and last 20 words."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    'return tuple(re.findall(r"\\w+", issue.title.lower()))': (
        'found = re.findall(r"\\w+", issue.title.lower())\n'
        "        return (*found[:20], *found[-20:])"
    ),
}
