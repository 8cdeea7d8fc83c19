"""What the checks of lab 7 are made of: the harness, the schedules and the judges."""
