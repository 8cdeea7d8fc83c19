"""Counts a cancel against the service."""

BREAKS = {"CircuitBreaker": 6}
REPLACE = {"except Exception:": "except BaseException:"}
