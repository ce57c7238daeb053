"""Writes pytest modules from paths. What a test expects is what the real run did."""
