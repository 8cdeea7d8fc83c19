"""Takes a lookup that fails for one that found nothing."""

BREAKS = {"run_once": 2}
REPLACE = {
    "                in_doubt = False\n": "            in_doubt = False\n",
}
