"""Holds the others back for one cool-down, though the probe may take longer."""

BREAKS = {"CircuitBreaker": 4}
REPLACE = {"is_probe = self._probing = True": "self._open_until = time.monotonic() + self.cooldown"}
