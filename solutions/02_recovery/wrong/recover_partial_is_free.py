"""Does not count partial attempts."""

BREAKS = {"execute_recovery": 3}
REPLACE = {
    "RETRY:\n        again = setbacks.count(False)": (
        "RETRY:\n"
        '        again = [a["outcome"] for a in memory["attempts"] if a["subtask"] == '
        'subtask_id and not a["concurrency_error"]].count("failed")'
    )
}
