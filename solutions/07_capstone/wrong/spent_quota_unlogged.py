"""Gives up on a spent quota before it logs the error."""

BREAKS = {"keeps_secrets": 1}
REPLACE = {
    "            log(problem)\n": (
        '            if getattr(error, "code", None) != "insufficient_quota":\n'
        "                log(problem)\n"
    ),
}
