"""Remembers only the latest notice."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {
    "WHERE task_id = ? AND": (
        "WHERE number = (SELECT max(number) FROM decisions WHERE task_id = ?) AND"
    )
}
