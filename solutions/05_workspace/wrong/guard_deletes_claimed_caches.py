"""Deletes every claimed file that git does not track, ignored ones too."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    "for name in agent:": "for name in claimed:",
    '"-z", "--", *agent': '"-z", "--", *claimed',
}
