"""Keeps sample calls of a project's functions. `symdb record` puts a copy of it into any Python's run.

So it imports only the standard library, and runs from Python 3.9 on.
"""
