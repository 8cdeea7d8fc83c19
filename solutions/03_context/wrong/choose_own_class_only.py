"""Looks at the name of the error's class, but not at its bases."""

BREAKS = "choose_recovery"
REPLACE = {
    "type(outcome).__mro__": "[type(outcome)]",
}
