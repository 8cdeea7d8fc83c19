"""Uses LIKE, to which `_` is a wildcard."""

BREAKS = {"find_task": [1, 2]}
REPLACE = {
    'FROM tasks WHERE id = ?"\n    row': (
        'FROM tasks WHERE id LIKE ?1 ORDER BY id = ?1 DESC"\n    row'
    )
}
