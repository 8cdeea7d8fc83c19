"""Is stopped for good by the temporary file of a crash."""

BREAKS = {"write_json_atomic": 5}
REPLACE = {'temporary.open("w"': 'temporary.open("x"'}
