"""Gives `logging` the error itself, as a traceback at DEBUG."""

BREAKS = {"keeps_secrets": 2}
REPLACE = {"log(problem)": "_report(log, problem)"}


def _report(log, problem):
    import logging

    log(problem)
    logging.getLogger("agent").debug("An attempt failed.", exc_info=True)
