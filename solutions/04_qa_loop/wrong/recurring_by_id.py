"""Matches on the id, so that issue-1 always recurs."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    'tuple(re.findall(r"\\w+", issue.title.lower()))': "issue.id",
}
