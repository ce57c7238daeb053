"""Sequences whose length may be symbolic."""
