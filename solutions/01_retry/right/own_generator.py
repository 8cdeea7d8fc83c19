"""Gives each session its own unseeded generator, and reads the streak from the list of attempts."""

import itertools


def streak(session):
    return sum(
        1 for _ in itertools.takewhile(lambda a: not a["success"], reversed(session.attempts))
    )


class RetrySession:
    def get_retry_delay(self):
        generator = vars(self).setdefault("_generator", random.SystemRandom())
        growth = self.config.backoff_factor ** min(max(streak(self), 1) - 1, 64)
        base = min(self.config.max_delay, self.config.initial_delay * growth)
        return round(generator.uniform(0.8 * base, 1.2 * base), 3)

    def should_retry(self, error_info):
        match error_info:
            case ErrorInfo(error_type=ErrorType.AUTH | ErrorType.PERMANENT):
                return False
            case ErrorInfo(retryable=False):
                return False
        return not streak(self) > self.config.max_retries
