"""The private names of pytest and Hypothesis that this package uses, one file for each."""
