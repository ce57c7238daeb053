"""Type-checks function bodies and lowers them to the shared IR, in one pass."""

# Importing these registers the lowering of each kind of node.
from svm.languages.solidity.lowering import assembly, calls, expressions, operators, statements

__all__ = ["assembly", "calls", "expressions", "operators", "statements"]
