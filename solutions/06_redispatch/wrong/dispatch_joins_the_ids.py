"""Joins the two ids into one key, which two different pairs can share."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {"task_id = ? AND notice_id = ?": "task_id || ':' || notice_id = ? || ':' || ?"}
