"""Lets a cancel come before a dirty start."""

BREAKS = {"plan_recovery": 1}
REPLACE = {
    "if before.changed_files:": ('if before.changed_files and failure.cause != "cancelled":'),
}
