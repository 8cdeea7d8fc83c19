"""Knows only Latin, Cyrillic and Chinese letters."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    're.findall(r"\\w+", issue.title.lower())': (
        're.findall("[0-9a-zà-ÿа-я一-鿿]+", issue.title.lower())'
    ),
}
