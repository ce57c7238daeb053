"""Finds calls that build a witness's objects."""
