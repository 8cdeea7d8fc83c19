"""Finds a step's index by searching the list."""

BREAKS = {"run_task": 1}
REPLACE = {'{index}", in_doubt=resumed': '{steps.index(step)}", in_doubt=resumed'}
