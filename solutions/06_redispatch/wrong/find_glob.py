"""Uses GLOB, which minds case but has wildcards of its own."""

BREAKS = "find_task"
REPLACE = {'FROM tasks WHERE id = ?"\n    row': 'FROM tasks WHERE id GLOB ?"\n    row'}
