"""Gives every session the same seed, so the herd stays in step."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {
    "self.task_id = task_id": "self.task_id, self.random = task_id, random.Random(42)",
    "base * random.uniform": "base * self.random.uniform",
}
