"""Does not pad the names."""

BREAKS = {"status_report": 1}
REPLACE = {"{name:<{width}}": "{name}"}
