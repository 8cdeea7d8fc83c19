"""Takes the plan alone as proof, though the agent wrote it."""

BREAKS = "review_attempt"
REPLACE = {'status == "completed" and committed and not uncommitted': 'status == "completed"'}
