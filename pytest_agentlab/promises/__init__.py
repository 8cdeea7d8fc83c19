"""Assertions over a timeline, and the gauntlet that searches for a broken one."""

from pytest_agentlab.promises.assertions import (
    BrokenPromise,
    backs_off,
    each_effect_once,
    keeps_secrets,
    never_retries_hopeless,
    stays_within_budget,
    waits_as_asked,
)

__all__ = [
    "BrokenPromise",
    "backs_off",
    "each_effect_once",
    "keeps_secrets",
    "never_retries_hopeless",
    "stays_within_budget",
    "waits_as_asked",
]
