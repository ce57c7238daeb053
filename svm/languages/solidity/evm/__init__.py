"""Confirms failures on an EVM, where pyrevm and a compiler are installed."""
