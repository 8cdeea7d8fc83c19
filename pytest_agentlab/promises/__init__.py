"""Assertions over a timeline, and the gauntlet that searches for a broken one."""
