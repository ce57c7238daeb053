"""The only code that imports z3."""
