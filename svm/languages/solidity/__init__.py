"""Solidity 0.8: parsed, type-checked and run without a compiler. docs/solidity.md describes it."""

from __future__ import annotations

from svm.languages.solidity.targets import functions, load

__all__ = ["functions", "load"]
