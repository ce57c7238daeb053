"""Writes Micro-SVM programs from Python."""
