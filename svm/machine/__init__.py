"""The symbolic machine: states, memory, the SVM and the Traverser."""
