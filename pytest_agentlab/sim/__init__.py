"""The simulated world: clock, timeline, faults and scripts. It knows nothing of grading."""
