"""Takes an agent that says nothing for one that failed."""

BREAKS = {"run_pipeline": 3}
REPLACE = {
    "any(isinstance(end, Exception) for": "any(isinstance(end, Exception) or not end for",
}
