"""Assertions over a timeline or a run, and the gauntlet that searches for a broken one."""

from pytest_agentlab.promises.assertions import (
    BrokenPromise,
    backs_off,
    each_effect_once,
    keeps_secrets,
    never_retries_hopeless,
    stays_within_budget,
    waits_as_asked,
)
from pytest_agentlab.promises.endings import stops_on_cancel

__all__ = [
    "stops_on_cancel",
    "BrokenPromise",
    "backs_off",
    "each_effect_once",
    "keeps_secrets",
    "never_retries_hopeless",
    "stays_within_budget",
    "waits_as_asked",
]
