"""The cases of lab 6's checks, and the code that judges them. There is a module for each task."""
