"""Algorithms on text of symbolic length and content. The models in `models/` call them."""
