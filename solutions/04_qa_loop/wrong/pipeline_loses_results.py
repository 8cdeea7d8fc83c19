"""Lets one failure escape from gather, and every result with it."""

BREAKS = {"run_pipeline": 2}
REPLACE = {
    "                return error\n": "                raise error\n",
}
