"""Starts the cool-down again at every refused call."""

BREAKS = {"CircuitBreaker": 3}
REPLACE = {
    "                raise CircuitOpen(": (
        "                self._open_until = time.monotonic() + self.cooldown\n"
        "                raise CircuitOpen("
    )
}
