"""Answers without z3."""
