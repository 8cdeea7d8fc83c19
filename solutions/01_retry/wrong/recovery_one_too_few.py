"""Compares with <, which disagrees with should_retry."""

BREAKS = "decide_recovery"
REPLACE = {"failures <= budget:": "failures < budget:"}
