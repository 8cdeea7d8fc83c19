"""Runs the next stage on top of a failed one."""

BREAKS = {"run_pipeline": 3}
REPLACE = {
    "            break\n": "            continue\n",
}
