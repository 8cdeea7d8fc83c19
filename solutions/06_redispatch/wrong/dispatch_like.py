"""Updates every task whose id is LIKE this one."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {"updated_at = ? WHERE id = ?": "updated_at = ? WHERE id LIKE ?"}
