"""Newer ways to say that the credit is gone. They earn a note, and no points."""

from retry_checks.exceptions import error, rule
from retry_checks.real_errors import count_right


def _openai(message, code):
    text = f"Error code: 429 - {message}"
    return error(text, status_code=429, type="insufficient_quota", code=code)


NO_CREDIT = rule(
    "Waiting buys no credit.",
    PERMANENT=[
        _openai("You have no credits remaining.", "credit_balance_exhausted"),
        _openai("The project has reached its spend limit.", "project_spend_limit_exceeded"),
        _openai("The organization has reached its limit.", "organization_usage_limit_exceeded"),
        error(
            "429 You have reached your API usage limits. (error_code: enforced_spend_limit_reached,"
            " path: /v1/messages, type: rate_limit_error)",
            status_code=429,
            type="rate_limit_error",
            error_code="enforced_spend_limit_reached",
        ),
    ],
)


def note(lab):
    """A sentence for an answer that misses some of these, and otherwise nothing."""
    missed = len(NO_CREDIT) - count_right(lab, NO_CREDIT)
    if not missed:
        return ""
    return (
        f" It misses {missed} of {len(NO_CREDIT)} newer errors that mean no credit is left."
        ' That costs no points: see "Newer signals" in README.md.'
    )
