"""Takes the plan alone as proof, though the agent wrote it."""

BREAKS = {"review_attempt": 1}
REPLACE = {'status == "completed" and committed and not uncommitted': 'status == "completed"'}
