"""Waits as long as a past date is old."""

BREAKS = {"finishes": 3}
REPLACE = {
    "_moment(value) - time.time()": "abs(_moment(value) - time.time())",
}
