"""The cases behind test_context.py, and the code that judges them: one module per task.

Cases stay clear of everything that the handout leaves open.
"""
