"""Is stopped for good by the temporary file of a crash."""

BREAKS = "write_json_atomic"
REPLACE = {'temporary.open("w"': 'temporary.open("x"'}
