"""Grading a class: finding submissions, the sandbox, the batch and gradebooks."""
