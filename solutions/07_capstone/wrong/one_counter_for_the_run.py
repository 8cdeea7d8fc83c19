"""Never resets its count of retries, so scattered faults add up."""

BREAKS = {"finishes": 3}
REPLACE = {
    "    retries = 0\n": "    retries = vars(limits).get('spent', 0)\n",
    "        retries += 1": "        retries = vars(limits)['spent'] = retries + 1",
}
