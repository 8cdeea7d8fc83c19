"""Plans for the error's cause, and not for the error."""

BREAKS = {"run_task": 4}
REPLACE = {"plan(error))\n": "plan(error.__cause__ or error))\n"}
