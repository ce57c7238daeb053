"""What the keys do, where that takes more than one command to the engine."""
