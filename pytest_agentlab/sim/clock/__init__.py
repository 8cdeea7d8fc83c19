"""The virtual clock: unmodified code waits for hours in no time, and every wait is recorded."""

from pytest_agentlab.sim.clock.clock import START, Clock

__all__ = ["START", "Clock"]
