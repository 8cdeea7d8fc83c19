"""Takes ignored caches for the user's work."""

BREAKS = {"guard_workspace": [1, 2]}
REPLACE = {
    '"--no-renames"': '"--no-renames", "--ignored"',
}
