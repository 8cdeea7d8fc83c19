"""Writes the plan in a way that a crash can destroy."""

BREAKS = "execute_recovery"
REPLACE = {"save(project.plan, plan)": "project.plan.write_text(json.dumps(plan))"}
