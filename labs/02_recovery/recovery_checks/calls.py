"""Calling the answer, so that an error of its own is shown beside the case that led to it."""

from pytest_agentlab.grading.expect import Mismatch
from pytest_agentlab.grading.explain import describe


def explained(case, function, *arguments, **keywords):
    try:
        return function(*arguments, **keywords)
    except NotImplementedError:
        raise
    except Exception as error:
        failure = Mismatch(describe(error), str(case), "", "", "")
        raise failure.with_traceback(error.__traceback__) from None
