"""Adds the text of an earlier error."""

BREAKS = {"classify_error": []}
REPLACE = {'f"{error} {': 'f"{error.__cause__ or error.__context__} {error} {'}
