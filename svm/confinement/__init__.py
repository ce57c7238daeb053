"""The kernel's guard around a process that runs the user's code. docs/safety.md says what it stops."""
