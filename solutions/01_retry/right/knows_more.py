"""Uses what the handout leaves open: more secrets, phrases, statuses and class names."""

import math
import secrets

REPLACE = {
    "def sanitize_error_message(": "def by_the_rules(",
    "def classify_error(": "def by_the_table(",
}
MORE_SECRETS = re.compile(
    r"(?<![A-Za-z0-9])(?:AIza|ghp_|AKIA|xox[bp]-|hf_|eyJ|SK-)[A-Za-z0-9._-]{16,}"
    r"|(?<=password[=:])\S{8,}|(?<=Basic )[A-Za-z0-9+/=]{16,}"
)
MORE_PHRASES = {
    "permanent": ["billing", "paid balance", "input is too long"],
    "rate_limit": ["too many requests", "resource_exhausted"],
    "auth": ["authentication", "permission denied", "forbidden", "security token"],
    "transient": ["timeout", "connection", "unavailable", "try again", "you can retry"],
}


def sanitize_error_message(message):
    return by_the_rules(MORE_SECRETS.sub("[REDACTED_TOKEN]", message))


def classify_error(error):
    known, text = by_the_table(error), str(error).lower()
    status = getattr(error, "status_code", None)
    if status in (501, 505):
        return ErrorType.PERMANENT
    if known is not ErrorType.PERMANENT or any(p in text for p in _NO_CREDIT + _TOO_BIG):
        return known
    if status == 402 or "402" in text:
        return known
    for value, phrases in MORE_PHRASES.items():
        if any(phrase in text for phrase in phrases):
            return ErrorType(value)
    if status in (409, 425, 499) or re.search("Connect|Unavailable|Protocol", type(error).__name__):
        return ErrorType.TRANSIENT
    return ErrorType.AUTH if status == 403 else known


class RetrySession:
    def get_retry_delay(self):
        config, steps = self.config, max(self.consecutive_failures - 1, 0)
        logarithm = math.log(config.initial_delay) + steps * math.log(config.backoff_factor)
        base = math.exp(min(logarithm, math.log(config.max_delay)))
        return base * (800 + secrets.randbelow(401)) / 1000
