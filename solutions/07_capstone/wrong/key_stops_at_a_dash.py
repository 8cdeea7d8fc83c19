"""Leaves the end of a key that has a dash in it."""

BREAKS = {"keeps_secrets": 2}
REPLACE = {"[A-Za-z0-9_-]{20,}": "(ant-api03-)?[A-Za-z0-9]+"}
