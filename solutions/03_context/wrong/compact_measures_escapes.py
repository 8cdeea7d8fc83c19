"""Sends Chinese as it is, but measures it escaped."""

BREAKS = "auto_compact"
REPLACE = {
    "len(_render([message]))": "len(json.dumps(message)) + 1",
}
