"""Does the waiting itself."""

import time

BREAKS = {"get_retry_delay": []}
REPLACE = {"return base *": "return wait(base) *"}


def wait(seconds):
    time.sleep(seconds)
    return seconds
