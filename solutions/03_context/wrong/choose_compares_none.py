"""Compares a missing status with a number."""

BREAKS = {"choose_recovery": 5}
REPLACE = {
    "status in range(500, 600)": "500 <= status < 600",
}
