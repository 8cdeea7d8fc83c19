"""Compares a missing status with a number."""

BREAKS = "choose_recovery"
REPLACE = {
    "status in range(500, 600)": "500 <= status < 600",
}
