"""The cases behind test_context.py, and the code that judges them.

Cases stay clear of everything that the handout leaves open.
"""
