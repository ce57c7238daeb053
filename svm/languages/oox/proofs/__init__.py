"""Proofs by induction for programs whose loops and recursions walk or change the heap."""
