"""The course model, loading an answer, the supervised worker, and results as plain data."""
