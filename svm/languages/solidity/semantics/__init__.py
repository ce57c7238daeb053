"""What names mean: imports, declarations, inheritance and types."""
