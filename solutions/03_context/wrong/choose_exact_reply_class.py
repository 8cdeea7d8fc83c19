"""Takes a subclass of Reply for an error."""

BREAKS = {"choose_recovery": 1}
REPLACE = {
    "isinstance(outcome, Reply)": "type(outcome) is Reply",
}
