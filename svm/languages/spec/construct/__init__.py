"""Finds calls that build a heap."""
