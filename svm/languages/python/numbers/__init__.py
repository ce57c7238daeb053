"""Python's floats as terms, and the integer conditions that often stand in for them."""
