"""Compares with <, which disagrees with should_retry."""

BREAKS = {"decide_recovery": 3}
REPLACE = {"failures <= budget:": "failures < budget:"}
