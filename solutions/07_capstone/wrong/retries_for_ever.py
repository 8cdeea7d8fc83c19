"""Retries a busy server until the run's time is up."""

BREAKS = {"stays_within_budget": 1}
REPLACE = {"if retries == limits.max_retries:": "if False:"}
