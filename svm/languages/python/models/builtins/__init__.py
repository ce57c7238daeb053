"""Models of built-ins: one file for each type or group of functions."""
