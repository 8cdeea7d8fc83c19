"""Calls the probe's function outside the try."""

BREAKS = {"CircuitBreaker": 5}
REPLACE = {
    "is_probe = self._probing = True": (
        "is_probe = self._probing = True\n"
        "            started = function()\n"
        "            function = lambda: started"
    )
}
