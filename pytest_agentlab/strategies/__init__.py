"""Inputs that cover the whole domain of a rule, for the checks of a lab. See docs/edges.md."""

from pytest_agentlab.strategies.changes import unchanged
from pytest_agentlab.strategies.edges import (
    at_each_step,
    deep_subclass,
    errors,
    histories,
    incomplete,
    lists,
    lookalikes,
    numbers,
    overlaps,
    texts,
)
from pytest_agentlab.strategies.generated import always, any_history, any_text

__all__ = [
    "always",
    "any_history",
    "any_text",
    "at_each_step",
    "deep_subclass",
    "errors",
    "histories",
    "incomplete",
    "lists",
    "lookalikes",
    "numbers",
    "overlaps",
    "texts",
    "unchanged",
]
