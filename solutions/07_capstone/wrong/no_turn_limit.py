"""Follows a model that asks for tools for ever."""

BREAKS = {"stays_within_budget": 2}
REPLACE = {"range(limits.max_turns)": "range(10**6)"}
