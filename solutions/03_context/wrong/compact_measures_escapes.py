"""Sends Chinese as it is, but measures it escaped."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "len(_render([message]))": "len(json.dumps(message)) + 1",
}
