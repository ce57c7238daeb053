"""Solidity 0.8: parsed, type-checked and run without a compiler."""
