"""Does not count a file whose name starts with a dot as changed."""

BREAKS = {"plan_recovery": 5}
REPLACE = {
    "if after.changed_files:": (
        'if any(not name.startswith(".") for name in after.changed_files):'
    ),
}
