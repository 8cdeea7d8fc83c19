"""Does not pad the names."""

BREAKS = "status_report"
REPLACE = {"{name:<{width}}": "{name}"}
