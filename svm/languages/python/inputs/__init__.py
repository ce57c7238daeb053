"""From types to shapes."""
