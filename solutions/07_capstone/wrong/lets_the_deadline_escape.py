"""Raises TimeoutError when time is up."""

BREAKS = "finishes"
REPLACE = {"except TimeoutError:": "except ConnectionError:"}
