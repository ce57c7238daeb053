"""The Engine, and the scenarios that it hands states to."""
