"""Sessions with a known history, built without calling any of the five tasks."""

import itertools
from typing import NamedTuple

from retry_checks.effects import KEY, state

RETRYABLE = ["transient", "rate_limit", "concurrency"]
HOPELESS = ["auth", "permanent"]
SUCCESS = "success"


def failure(lab, kind, retryable=None, retry_delay=0.0, text=""):
    if retryable is None:
        retryable = kind in RETRYABLE
    texts = f"{KEY} was used. {text}", f"[REDACTED_API_KEY] was used. {text}"
    return lab.ErrorInfo(lab.ErrorType(kind), *texts, retryable, retry_delay)


def failed(times, kind="transient"):
    return [kind] * times


class History(NamedTuple):
    """The attempts so far, each SUCCESS or an error type, and the arguments of RetryConfig."""

    attempts: list
    config: dict

    def session(self, lab):
        session = lab.RetrySession("task-1", lab.RetryConfig(**self.config))
        for kind, run in itertools.groupby(self.attempts):
            info = None if kind == SUCCESS else failure(lab, kind)
            for _ in run:
                session.record_attempt(info is None, info)
        return session

    def __str__(self):
        runs = [_run(kind, len(list(run))) for kind, run in itertools.groupby(self.attempts)]
        settings = ", ".join(f"{name}={value}" for name, value in self.config.items())
        return f"{', then '.join(runs) or 'no attempts yet'}; RetryConfig({settings})"


def _run(kind, count):
    if kind == SUCCESS:
        return "a success" if count == 1 else f"{count} successes"
    return f"{count:,} {kind} failure{'s' * (count > 1)}"


def after(attempts, **config):
    return History(attempts, config)


def session_state(session, **others):
    return state(config=session.config, session=session, **others)
