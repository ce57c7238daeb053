"""Runs two versions of a function on the same inputs: see docs/diff.md."""
