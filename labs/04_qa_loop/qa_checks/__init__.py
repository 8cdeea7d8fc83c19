"""The cases behind test_qa_loop.py, and the code that judges them.

Cases stay clear of everything that the handout leaves open. A fake only records what it is asked:
a failure raised inside it would be caught by the answer's own `except`.
"""
