"""The cases behind test_workspace.py, and the code that judges them: one module per task.

Nothing here works out an answer. Cases stay clear of everything that the handout leaves open.
"""
