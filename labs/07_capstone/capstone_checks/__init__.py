"""What the checks of lab 7 are made of: the schedules, the harness, the judges and the replay."""
