"""Retries a spent quota if its headers ask for a wait."""

BREAKS = {"never_retries_hopeless": 2}
REPLACE = {
    'return getattr(error, "code"': 'return not _asked_wait(error) and getattr(error, "code"',
}
