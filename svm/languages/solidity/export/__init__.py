"""Foundry tests that reproduce failures."""
