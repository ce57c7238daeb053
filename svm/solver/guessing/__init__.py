"""Invariants of steps over integers, booleans and references, by guessing many and pruning them."""
