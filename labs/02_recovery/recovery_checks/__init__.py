"""The cases of lab 2's checks, and the code that judges them. There is a module for each task."""
