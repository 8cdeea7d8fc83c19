"""Is the naive agent, untouched."""

BREAKS = [
    "finishes",
    "stays_within_budget",
    "waits_as_asked",
    "never_retries_hopeless",
    "each_effect_once",
    "whole_replies_only",
    "keeps_secrets",
    "stops_on_cancel",
]


async def run_agent(task, model, tools, log, limits):
    return await naive_agent(task, model, tools, log, limits)
