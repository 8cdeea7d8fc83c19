"""Counts a cancel against the service."""

BREAKS = "CircuitBreaker"
REPLACE = {"except Exception:": "except BaseException:"}
