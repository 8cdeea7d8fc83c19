"""Runs the next stage on top of a failed one."""

BREAKS = "run_pipeline"
REPLACE = {
    "            break\n": "            continue\n",
}
