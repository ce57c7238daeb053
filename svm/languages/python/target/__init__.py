"""What a target's name stands for, and the harness that calls it."""
