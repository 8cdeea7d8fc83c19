"""Raises TimeoutError when time is up."""

BREAKS = {"finishes": 5}
REPLACE = {"except TimeoutError:": "except ConnectionError:"}
