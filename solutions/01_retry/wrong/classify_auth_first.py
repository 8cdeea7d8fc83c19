"""Tests for an authentication error before a rate limit."""

BREAKS = {"classify_error": 4}
REPLACE = {"if 429 in statuses or": 'if 429 in statuses and not says("api key") or'}
