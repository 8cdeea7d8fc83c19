"""Each output format, as a function of results."""
