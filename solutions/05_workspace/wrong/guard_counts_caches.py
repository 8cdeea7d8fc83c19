"""Takes ignored caches for the user's work."""

BREAKS = "guard_workspace"
REPLACE = {
    '"--no-renames"': '"--no-renames", "--ignored"',
}
