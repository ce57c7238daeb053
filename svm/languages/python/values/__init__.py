"""What a register holds, and how it is read and printed."""
