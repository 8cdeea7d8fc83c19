"""Goes round a list of jitters that it drew once."""

BREAKS = {"backoff_delay": 2}
REPLACE = {
    "return base + random.random()": "_POOL.append(_POOL.pop(0))\n    return base + _POOL[0]",
}
_POOL = random.sample([n / 200 for n in range(200)], 200)
