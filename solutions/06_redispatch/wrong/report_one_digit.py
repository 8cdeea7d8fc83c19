"""Has room for a number up to 9."""

BREAKS = {"status_report": 3}
REPLACE = {"name[: width - len(number)]": "name[: width - 2]"}
