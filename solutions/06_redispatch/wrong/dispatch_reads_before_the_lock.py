"""Decides on a count that another worker may have changed."""

BREAKS = {"dispatch_retest": 5}
REPLACE = {
    "    with db:  # commits": "    task = find(db, task_id)\n    with db:  # commits",
    "        task = find(db, task_id)\n": "",
}
