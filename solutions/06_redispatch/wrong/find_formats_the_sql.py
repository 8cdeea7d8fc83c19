"""Pastes the id into the SQL."""

BREAKS = {"find_task": 2}
REPLACE = {"db.execute(query, (task_id,))": 'db.execute(query.replace("?", f"\'{task_id}\'"))'}
