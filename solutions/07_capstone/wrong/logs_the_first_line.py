"""Logs only the first line of an error."""

BREAKS = {"keeps_secrets": 1}
REPLACE = {
    "log(problem)": "log(problem.splitlines()[0])",
}
