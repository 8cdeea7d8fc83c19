"""Writes the plan in a way that a crash can destroy."""

BREAKS = {"execute_recovery": 5}
REPLACE = {"save(project.plan, plan)": "project.plan.write_text(json.dumps(plan))"}
