"""Returns a failure as text, so that it passes for a result."""

BREAKS = {"run_pipeline": 2}
REPLACE = {
    "                return error\n": "                return str(error)\n",
}
