"""The engine's child process, and the client through which a screen drives it."""
