"""Looks at the name of the class, and not at its bases."""

BREAKS = {"classify_error": 6}
REPLACE = {"type(error).__mro__": "[type(error)]"}
