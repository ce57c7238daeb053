"""What the code says should hold: see docs/contracts.md."""
