"""Leaves its transaction open when the task is unknown."""

BREAKS = {"dispatch_retest": 4}
REPLACE = {
    "    with db:  # commits": "    if True:  # commits",
    "    return decision": "    db.commit()\n    return decision",
}
