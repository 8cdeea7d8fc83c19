"""Ignores case and outer spaces, but not punctuation."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    'tuple(re.findall(r"\\w+", issue.title.lower()))': "issue.title.lower().strip()",
}
