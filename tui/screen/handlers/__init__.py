"""What a key does, where that takes more than one command."""
