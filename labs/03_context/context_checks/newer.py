"""The handout's newer signals. They are reported in a note, and never cost a point."""

from context_checks import loop_rules
from context_checks.blocks import call
from context_checks.runs import Run
from pytest_agentlab import APIError, Stop

STOP_REASONS = {"model_context_window_exceeded": "COMPACT", "schema_enforcement_failed": "FAIL"}
ERRORS = {
    "context_length_exceeded": (
        APIError(
            "Your input exceeds the context window of this model.",
            status_code=400,
            code="context_length_exceeded",
        ),
        "COMPACT",
    ),
    "insufficient_quota": (
        APIError(
            "You have no credits remaining.",
            status_code=429,
            type="insufficient_quota",
            code="credit_balance_exhausted",
        ),
        "FAIL",
    ),
    "enforced_spend_limit_reached": (
        APIError(
            "You have reached your API usage limits.",
            status_code=429,
            type="rate_limit_error",
            error_code="enforced_spend_limit_reached",
        ),
        "FAIL",
    ),
}


def note_choices(lab, record_property):
    replies = {name: (lab.Reply([call(1)], name), path) for name, path in STOP_REASONS.items()}
    missed = [name for name, case in (replies | ERRORS).items() if not _chooses(lab, *case)]
    if missed:
        note = f"Not graded: choose_recovery misses these newer signals: {', '.join(missed)}."
        record_property("note", note)


def _chooses(lab, outcome, path):
    try:
        return lab.choose_recovery(outcome) is lab.Recovery[path]
    except Exception:
        return False


def note_loop(lab, clock, record_property):
    full, invalid = (lab.Reply([call(1)], name) for name in STOP_REASONS)
    runs = [Run(lab, "long done", long=full), Run(lab, "401", **{"401": invalid})]
    try:
        loop_rules.judge(clock, runs, loop_rules.runs_tools, loop_rules.compacts)
    except (Exception, Stop):
        note = (
            "Not graded: agent_loop does not obey when `choose` says COMPACT or FAIL for a reply."
        )
        record_property("note", note)
