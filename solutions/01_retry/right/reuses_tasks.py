"""Builds tasks on one another: logs sanitized text, and asks should_retry of a copied session."""

import copy
import logging

REPLACE = {
    "status = getattr(": "log(error); status = getattr(",
    "failures <= budget:": "has_budget(session, budget):",
}


def log(error):
    logging.getLogger("retry").warning(sanitize_error_message(str(error)))


def has_budget(session, budget):
    trial = copy.copy(session)
    trial.config = RetryConfig(max_retries=budget)
    return trial.should_retry(ErrorInfo(ErrorType.TRANSIENT, "", "", retryable=True))
