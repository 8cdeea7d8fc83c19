"""Looks at the name of the error's class, but not at its bases."""

BREAKS = {"choose_recovery": 5}
REPLACE = {
    "type(outcome).__mro__": "[type(outcome)]",
}
