"""Also reads the error that was being handled when this one was raised."""

BREAKS = {"choose_recovery": 6}
REPLACE = {
    "str(outcome).lower()": 'f"{outcome} {outcome.__context__}".lower()',
}
