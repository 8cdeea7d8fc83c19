"""Lists only the first 20 changed files."""

BREAKS = "plan_recovery"
REPLACE = {
    "*after.changed_files})": "*after.changed_files})[:20]",
}
