"""Uses the step's name as the event, though the name may be blank."""

BREAKS = {"run_task": 2}
REPLACE = {
    'f"{step.name} finished"': "step.name",
}
