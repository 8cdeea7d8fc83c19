"""What is reported in a note beside the grade, and never costs a point."""

import time

from capstone_checks.harness import DONE, attempt
from capstone_checks.judges import waits_as_asked
from capstone_checks.steps import Failure, Until
from pytest_agentlab import Schedule

NO_CREDIT = {
    'type "insufficient_quota"': Failure(
        429, {}, type="insufficient_quota", code="credit_balance_exhausted"
    ),
    'error_code "enforced_spend_limit_reached"': Failure(
        429, {}, type="rate_limit_error", error_code="enforced_spend_limit_reached"
    ),
}


def note_no_credit(lab, record_property):
    missed = [
        name
        for name, error in NO_CREDIT.items()
        if len(attempt(lab, Schedule((error, DONE))).attempts) > 1
    ]
    if missed:
        signals = ", or with ".join(missed)
        record_property("note", f"Not graded: run_agent retries a spent quota with {signals}.")


def note_dates(lab, record_property):
    trial = attempt(lab, Schedule((Until(90, asctime=True), DONE)))
    if waits_as_asked(trial) or len(trial.attempts) < 2:
        record_property("note", "Not graded: run_agent misreads a date in the asctime form.")


def note_time_zone(record_property):
    if not hasattr(time, "tzset"):
        note = (
            "This system cannot change its time zone, so dates were tried only in yours. An agent"
            " that reads a GMT date as local time may pass here and fail elsewhere."
        )
        record_property("note", note)
