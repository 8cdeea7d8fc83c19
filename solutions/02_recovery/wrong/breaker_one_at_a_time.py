"""Holds a lock during the call, so that callers queue."""

BREAKS = {"CircuitBreaker": 1}
REPLACE = {
    "        self._failures = 0\n": "        self._failures, self._lock = 0, asyncio.Lock()\n",
    "            result = await function()": (
        "            async with self._lock:\n                result = await function()"
    ),
}
