"""Expressions: built with folding, evaluated under a model, bounded and printed."""
