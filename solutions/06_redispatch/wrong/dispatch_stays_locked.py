"""Leaves its transaction open when the task is unknown."""

BREAKS = "dispatch_retest"
REPLACE = {
    "    with db:  # commits": "    if True:  # commits",
    "    return decision": "    db.commit()\n    return decision",
}
