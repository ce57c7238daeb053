"""Proofs for loops of any length, by widening the state at each loop head until it repeats."""
