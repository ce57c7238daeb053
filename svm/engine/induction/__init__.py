"""Proofs by induction, for any language."""
