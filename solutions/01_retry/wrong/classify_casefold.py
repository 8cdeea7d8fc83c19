"""Folds the case, which makes ASCII letters of some others."""

BREAKS = {"classify_error": []}
REPLACE = {'code}".lower()': 'code}".casefold()'}
