"""Lets one failure escape from gather, and every result with it."""

BREAKS = "run_pipeline"
REPLACE = {
    "                return error\n": "                raise error\n",
}
