"""Doing a lab in a browser: what runs on Pyodide, and in `page/` the scripts round it."""
