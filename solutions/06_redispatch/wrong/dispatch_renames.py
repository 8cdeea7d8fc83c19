"""Sends each retest out under a longer id."""

BREAKS = {"dispatch_retest": 1}
REPLACE = {
    "            decision = Decision.RETEST\n": (
        "            decision = Decision.RETEST\n"
        '            update = update.replace("SET", "SET id = \'RETEST-RETEST-\' || id,")\n'
    )
}
