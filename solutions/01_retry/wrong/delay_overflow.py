"""Raises OverflowError in a long outage."""

BREAKS = {"get_retry_delay": 4}
REPLACE = {"except OverflowError:": "except ZeroDivisionError:"}
