"""Uses GLOB, which minds case but has wildcards of its own."""

BREAKS = {"find_task": 2}
REPLACE = {'FROM tasks WHERE id = ?"\n    row': 'FROM tasks WHERE id GLOB ?"\n    row'}
