"""Path constraints and the solver chain. The only package that imports z3, and only when it must."""
