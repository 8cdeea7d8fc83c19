"""Lists a file twice if both snapshots have it."""

BREAKS = "plan_recovery"
REPLACE = {
    ("{*before.changed_files, *after.changed_files}"): "before.changed_files + after.changed_files",
}
