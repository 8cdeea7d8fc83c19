"""Waits as the server last asked, also after an error that asks for nothing."""

BREAKS = {"finishes": 3}
REPLACE = {
    "    retries = 0\n": "    retries = asked = 0\n",
    "max(backoff, _asked_wait(error))": "max(backoff, asked := _asked_wait(error) or asked)",
}
