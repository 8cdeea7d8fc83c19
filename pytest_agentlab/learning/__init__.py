"""The learner's loop in a terminal: progress through the course, `watch` and `hint`."""
