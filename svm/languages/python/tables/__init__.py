"""What dicts and sets hold: entries in insertion order, whose keys may be symbolic."""
