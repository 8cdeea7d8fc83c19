"""The cases behind test_retry.py, and the code that judges them.

A case is built from parts whose outcome is known, so nothing here works out an answer. Cases stay
clear of everything that the handout leaves open.
"""
