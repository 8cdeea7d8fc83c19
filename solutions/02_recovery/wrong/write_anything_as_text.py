"""Writes what JSON cannot hold as text, and tells nobody."""

BREAKS = {"write_json_atomic": 4}
REPLACE = {
    "indent=2": "default=str",
}
