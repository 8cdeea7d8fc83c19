"""Loses a task whose root has no row."""

BREAKS = {"migrate_legacy": 1}
REPLACE = {
    ('"REPLACE INTO tasks (id, status, retry_count, updated_at) VALUES (?, ?, ?, ?)"'): (
        '"UPDATE tasks SET status = ?2, retry_count = ?3, updated_at = ?4 WHERE id = ?1"'
    )
}
