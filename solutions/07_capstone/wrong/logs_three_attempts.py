"""Logs only the first three failures of a call."""

BREAKS = {"keeps_secrets": 1}
REPLACE = {
    "            log(problem)\n": "            if retries < 3:\n                log(problem)\n",
}
