"""Proofs that no sequence of calls after a deployment makes the target fail."""
